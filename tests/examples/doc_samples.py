"""Checks the C++ and C samples in the README and the docs.

    compile ROOT COMPILER FLAG...   compiles every sample
    first PAGE OUTPUT               writes out the page's first C++ sample
    run PAGE PROGRAM                expects the program to print the page's first `text` block

A sample is a translation unit. But a page's C++ samples that include nothing share one, which
begins with <tetrefine/tetrefine.hpp>.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LANGUAGE_FLAGS = {"cpp": ["-xc++", "-std=c++20"], "c": ["-xc", "-std=c99"]}
CHECK_FLAGS = ["-fsyntax-only", "-Wall", "-Wpedantic", "-Werror"]


def blocks(page, language):
    """Yields the first line's number and the text of each block."""
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        if match[1] == language:
            yield text.count("\n", 0, match.start(2)) + 1, match[2]


def sources(page, language):
    """Yields the page's translation units, whose errors point into the page."""
    fragments = ""
    for line, code in blocks(page, language):
        placed = f'#line {line} "{page.as_posix()}"\n{code}'
        if language == "cpp" and "#include" not in code:
            fragments += placed
        else:
            yield placed
    if fragments:
        yield "#include <tetrefine/tetrefine.hpp>\n" + fragments


def compile_all(root, compiler, *flags):
    pages = [Path(root, "README.md"), *sorted(Path(root, "docs").glob("*.md"))]
    statuses = []
    for language, language_flags in LANGUAGE_FLAGS.items():
        command = [compiler, *language_flags, *CHECK_FLAGS, *flags, "-"]
        units = [source for page in pages for source in sources(page, language)]
        if not any(flag.endswith("mpi/include") for flag in flags):
            units = [unit for unit in units if "<tetrefine/mpi.hpp>" not in unit]
        statuses += [subprocess.run(command, input=unit.encode()).returncode for unit in units]
        print(f"{len(units)} units in {language}")
    if not statuses or any(statuses):
        sys.exit(f"{statuses.count(0)} of {len(statuses)} units compile")


def write_first(page, output):
    Path(output).write_text(next(sources(Path(page), "cpp")), encoding="utf-8")


def run(page, program):
    _, promised = next(blocks(Path(page), "text"))
    printed = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout
    if printed != promised:
        sys.exit(f"{page} promises\n{promised}but the program prints\n{printed}")


if __name__ == "__main__":
    {"compile": compile_all, "first": write_first, "run": run}[sys.argv[1]](*sys.argv[2:])
