#!/usr/bin/env python3
"""Makes a wheel self-contained with auditwheel, and adds the licences of all that it then holds."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from ctypes.util import find_library
from importlib.metadata import files
from pathlib import Path

#: Debian's packages of the headers that are compiled in.
HEADERS = ("libcli11-dev", "libfast-float-dev", "nlohmann-json3-dev")
NOTICES = Path("/usr/share/doc")
#: Those refer to these in place of the texts.
COMMON = Path("/usr/share/common-licenses")


def run_module(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *words], check=True)


def only(folder: Path, pattern: str) -> Path:
    [path] = folder.glob(pattern)
    return path


def empty_icu_data(folder: Path) -> None:
    """Has auditwheel take an empty library in place of ICU's tables, which are 12 MB compressed.

    netCDF links them through libxml2, which it uses only for the answers of servers.
    """
    if name := find_library("icudata"):
        source = f"const char icudt{name.split('.')[-1]}_dat[64] = {{0}};"
        command = ["cc", "-shared", "-x", "c", "-", f"-Wl,-soname,{name}", "-o", f"{folder}/{name}"]
        subprocess.run(command, input=source, text=True, check=True)
        os.environ["LD_LIBRARY_PATH"] = str(folder)


def cuda_toolkit() -> Path:
    """nvcc is asked, since what has its name on the path may be a script that calls it."""
    command = ["nvcc", "--dryrun", "-x", "cu", "-c", os.devnull]
    settings = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return Path(re.findall(r"^#\$ _HERE_=(.*)", settings, re.MULTILINE)[0]).parent


def cuda_notices() -> dict[str, Path]:
    """Where NVIDIA's installer, its Python and Debian packages, and Debian's own put them."""
    toolkit = cuda_toolkit()
    found = [
        *toolkit.glob("EULA.txt"),
        *NOTICES.glob("nvidia-cuda-toolkit/copyright"),
    ]
    for part in ("runtime", "cudart", "cccl"):
        found += toolkit.glob(f"dist-info/nvidia_cuda_{part}-*/licenses/*")
        found += NOTICES.glob(f"cuda-{part}-*/copyright")
    if not found:
        sys.exit(f"The licence of the CUDA runtime is not found in {toolkit}.")
    return {f"cuda-{number}": path for number, path in enumerate(found, 1)}


def notices(libraries: Path) -> dict[str, Path]:
    """It fails on a library that is not of Debian's packages, whose licence it cannot know."""
    # auditwheel has put a hash into each name.
    names = ["*/" + re.sub(r"-[0-9a-f]{8}\.", ".", each.name) for each in libraries.iterdir()]
    owners = subprocess.check_output(["dpkg-query", "--search", *names], text=True)
    packages = {line.split(":")[0] for line in owners.splitlines()}
    found = {name: NOTICES / name / "copyright" for name in (*packages, *HEADERS)}
    for notice in list(found.values()):
        for name in re.findall(rf"{COMMON}/([\w.-]*\w)", notice.read_text(errors="replace")):
            if (COMMON / name).is_file():
                found[name] = COMMON / name
    found["nanobind"] = next(
        Path(f.locate()) for f in files("nanobind") or () if f.name == "LICENSE"
    )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("destination", type=Path)
    parser.add_argument("--cuda", action="store_true", help="the CUDA runtime is linked in")
    args = parser.parse_args()

    args.destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        empty_icu_data(folder)
        run_module("auditwheel", "repair", "--zip-compression-level=0", "-w", folder, args.wheel)
        run_module("wheel", "unpack", "--dest", folder, only(folder, "*.whl"))
        info = only(folder, "*/*.dist-info")
        (info / "licenses").mkdir(exist_ok=True)
        for title, notice in (
            notices(only(folder, "*/*.libs")) | (cuda_notices() if args.cuda else {})
        ).items():
            shutil.copyfile(notice, info / "licenses" / f"{title}.txt")
        run_module("wheel", "pack", "--dest-dir", args.destination, info.parent)


if __name__ == "__main__":
    main()
