"""The language server: the findings of `pwlint check`, kept current while the user types."""
