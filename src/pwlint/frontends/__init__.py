"""Syntax to IR: the only code that knows a parser."""

from __future__ import annotations

from pwlint import ir


def lower(path: str, source: bytes) -> ir.Module:
    """Loads only the front end that the file needs."""
    if path.endswith(".py"):
        from pwlint.frontends import python

        return python.lower(path, source)
    from pwlint.frontends import typescript

    return (typescript.lower_json if path.endswith(".json") else typescript.lower)(path, source)
