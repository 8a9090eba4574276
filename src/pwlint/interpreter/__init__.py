"""Runs the IR abstractly. It names no library and no runner."""

from pwlint.interpreter import expressions, statements

__all__ = ["expressions", "statements"]
