"""Syntax to IR: the only code that knows a parser."""
