"""Evidence that one attempt loses by itself."""
