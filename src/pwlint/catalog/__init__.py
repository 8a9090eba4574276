"""What the calls of JavaScript, Node, Playwright and common libraries do."""
