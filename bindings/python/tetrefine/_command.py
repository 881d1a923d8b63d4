"""From files to files, by the `refine` command that comes with the package."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from tetrefine._errors import Error, InvalidInput, warn_of
from tetrefine._formats import FilePath

_PROGRAM = Path(__file__).with_name("refine")
_WRONG_USAGE, _TARGET_MISSED = 2, 3


def run(mesh: FilePath, **flags: Any) -> dict[str, Any]:
    """Runs `refine`, and returns its report. The keywords are its flags, with `_` for `-`.

    True gives a flag alone, a list repeats it, and a dict gives the pairs of `surface`, `mark_top`
    and `mark_bulk`. A target that is missed is a warning.
    """
    if not _PROGRAM.exists():
        raise Error("this build has no command, since it found no CLI11 (libcli11-dev)")
    with tempfile.TemporaryDirectory() as folder:
        flags["report"] = report = flags.get("report") or Path(folder, "report.json")
        words = [word for name, value in flags.items() for word in _words(name, value)]
        status, messages = _finish([str(_PROGRAM), *words, "--", os.fspath(mesh)])
        told = re.findall(r"^refine: (\w+): (.*(?:\n  .*)*)", messages, re.MULTILINE)
        warn_of(text for kind, text in told if kind == "warning")
        if status not in (0, _TARGET_MISSED):
            cause = "\n".join(text for kind, text in told if kind == "error")
            error = InvalidInput if status == _WRONG_USAGE else Error
            raise error(cause or f"refine ended with status {status}: {messages}")
        figures: dict[str, Any] = json.loads(Path(report).read_bytes())
        return figures


def _words(name: str, value: Any) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    value = value.tolist() if hasattr(value, "tolist") else value
    if value is True:
        yield flag
    elif isinstance(value, Mapping):
        sign = "=" if name == "surface" else ":"
        yield from (f"{flag}={key}{sign}{each}" for key, each in value.items())
    elif isinstance(value, list | tuple):
        is_shift = name == "periodic" and value and isinstance(value[0], Real)
        is_one = is_shift or name in ("columns", "metric")
        for each in [(";" if name == "metric" else ",").join(map(str, value))] if is_one else value:
            yield from _words(name, each)
    elif value is not None and value is not False:
        if not (text := os.fspath(value) if isinstance(value, os.PathLike) else str(value)):
            raise InvalidInput(f"{name} is empty")
        yield f"{flag}={text}"


def _finish(command: list[str]) -> tuple[int, str]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            messages = process.communicate()[1]
        except BaseException:
            # Unlike a kill, this lets it remove its unfinished files.
            process.terminate()
            raise
    return process.returncode, messages.decode(errors="replace")
