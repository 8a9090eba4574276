"""Runs the IR abstractly. It names no library and no runner."""

from pwlint.interpreter import expressions, managed, statements

__all__ = ["expressions", "managed", "statements"]
