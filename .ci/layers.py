#!/usr/bin/env python3
"""Checks that includes point one way: no folder of sources may reach itself through others."""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = ("include", "kernels", "engine", "io", "mpi", "bindings", "apps")
SEARCH_PATH = (".", "include", "io/include", "io/src", "engine/job/include", "mpi/include")


def included_folders(source: Path) -> set[Path]:
    names = re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE)
    headers = (ROOT / start / name for name in names for start in SEARCH_PATH)
    return {header.parent for header in headers if header.exists()} - {source.parent}


def main() -> int:
    uses: dict[Path, set[Path]] = defaultdict(set)
    for folder in SOURCE_FOLDERS:
        for source in (ROOT / folder).rglob("*"):
            if source.suffix in (".cpp", ".hpp", ".cu"):
                uses[source.parent] |= included_folders(source)
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        cycle = (str(folder.relative_to(ROOT)) for folder in reversed(error.args[1]))
        print("These folders include each other:", " -> ".join(cycle))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
