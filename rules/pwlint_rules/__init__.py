"""The built-in rules: one family per package, one rule per module."""
