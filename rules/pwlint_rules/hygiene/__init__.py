"""The faults that general Playwright linters find, followed through aliases, fixtures and page objects."""
