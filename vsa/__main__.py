"""`python -m vsa`, the same as `vsa`."""

import sys

from vsa.cli import main

if __name__ == "__main__":
    sys.exit(main())
