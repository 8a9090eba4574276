"""`python -m pwlint`."""

import sys

from pwlint.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
