"""The `pwlint` command."""
