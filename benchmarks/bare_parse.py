"""Parses the files named on standard input, in one process, and does nothing else."""

import sys
from pathlib import Path

import tree_sitter_typescript as grammars
from tree_sitter import Language, Parser


def main() -> None:
    typescript = Parser(Language(grammars.language_typescript()))
    with_jsx = Parser(Language(grammars.language_tsx()))
    for name in sys.stdin.read().splitlines():
        parser = typescript if name.endswith("ts") else with_jsx
        parser.parse(Path(name).read_bytes())


if __name__ == "__main__":
    main()
