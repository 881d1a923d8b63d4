"""Starts the `refine` command. It lies outside the package, whose import would take longer."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def main() -> None:
    package = find_spec("tetrefine")
    assert package and package.origin
    program = Path(package.origin).with_name("refine")
    if not program.exists():
        sys.exit(
            "refine: error: the build found no CLI11; install it (libcli11-dev), and reinstall"
        )
    os.execv(program, ["refine", *sys.argv[1:]])
