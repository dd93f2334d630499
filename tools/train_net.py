#!/usr/bin/env python
"""Trains or evaluates a model: the same as `vsa train`."""

import sys

from vsa.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
