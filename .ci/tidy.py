#!/usr/bin/env python3
"""Runs clang-tidy on every C++ source of a configured build.

clang-tidy spends its time walking the libraries' headers, once for each translation unit. So the
sources of one target that share their flags are included into one unit, and checked together.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Unit:
    sources: list[Path]
    flags: tuple[str, ...]

    def size(self) -> int:
        return sum(source.stat().st_size for source in self.sources)

    def halves(self) -> list["Unit"]:
        middle = len(self.sources) // 2
        return [Unit(self.sources[:middle], self.flags), Unit(self.sources[middle:], self.flags)]


def flags_of(command: str) -> tuple[str, ...]:
    """The flags of CMake's `compiler flags... -o object -c source`. Warnings are GCC's job."""
    words = shlex.split(command)
    return (*words[1 : words.index("-o")], "-w")


def is_ours(source: Path, build: Path) -> bool:
    """Not generated, and not one of nanobind's, which the build compiles from its package."""
    return not source.is_relative_to(build) and "site-packages" not in source.parts


def sources_in(file: Path) -> list[Path]:
    """The file itself, or those that it joins if it is one of CMake's unity files."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name).resolve() for name in re.findall(r'#include "(.*)"', file.read_text())]


def find_units(build: Path, under: Path) -> list[Unit]:
    targets: dict[tuple[str, tuple[str, ...]], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # CMake keeps the objects of each target in a folder NAME.dir.
        target = entry["command"].split(" -o ")[1].split(".dir/")[0]
        for source in sources_in(Path(entry["file"]).resolve()):
            # clang-tidy cannot parse CUDA, but the .cu files wrap sources also built as C++.
            if source.suffix == ".cpp" and is_ours(source, build) and source.is_relative_to(under):
                targets[target, flags_of(entry["command"])].append(source)
    return [Unit(sorted(sources), flags) for (_, flags), sources in targets.items()]


def run_clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        # Found beside the file, unlike --config-file, it spares the system's headers some checks.
        shutil.copy(ROOT / ".clang-tidy", folder)
        combined = Path(folder, "unit.cpp")
        combined.write_text("".join(f'#include "{source}"\n' for source in unit.sources))
        command = ["clang-tidy", "--quiet", str(combined), "--", *unit.flags]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")


def check(unit: Unit) -> bool:
    """Prints the unit's findings, and returns whether there are none."""
    start = time.monotonic()
    result = run_clang_tidy(unit)
    first, *others = (source.relative_to(ROOT) for source in unit.sources)
    name = f"{first} and {len(others)} more" if others else str(first)

    if "[clang-diagnostic-error]" in result.stdout and others:
        # Most likely, two sources give the same name to something private.
        error = next(line for line in result.stdout.splitlines() if "diagnostic-error" in line)
        print(f"{name}: checking in halves, which is slower, because of\n  {error}", flush=True)
        verdicts = [check(half) for half in unit.halves()]
        return all(verdicts)

    findings = result.stdout + result.stderr if result.returncode else ""
    print(f"{findings}{name}: {time.monotonic() - start:.0f} s", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--under", type=Path, default=ROOT, help="check only this folder")
    args = parser.parse_args()

    units = find_units(args.build.resolve(), args.under.resolve())
    if not units:
        parser.error(f"the build has no sources under {args.under}")
    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = list(pool.map(check, sorted(units, key=Unit.size, reverse=True)))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
