"""Finding, reading and caching files: the only reader of the disk."""
