"""The line that shows how a long step is getting on."""

import sys
import time
from collections.abc import Mapping
from typing import Any

SECONDS_BEFORE = 1.0
_SECONDS_BETWEEN = 0.2


def _is_watched() -> bool:
    # Under a service or a test runner, standard error may be None or a bare object.
    is_terminal = getattr(sys.stderr, "isatty", lambda: False)
    return "ipykernel" in sys.modules or bool(is_terminal())


class ProgressLine:
    """It is erased at the end of a `with` block. Notebooks know no codes but the return."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._due = self._start + SECONDS_BEFORE
        self._width = 0

    def keyword(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """What the core is to call, given the keywords of a step."""
        is_wanted = _is_watched() if options.get("progress") is None else options["progress"]
        return {"progress": self._show if is_wanted else None}

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        if self._width:
            self._draw("")

    def _show(self, rounds: int, cells: int, waiting: int) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _SECONDS_BETWEEN
            seconds = now - self._start
            self._draw(f"[{seconds:.0f} s] round {rounds}, {cells:,} cells, {waiting:,} waiting")

    def _draw(self, text: str) -> None:
        print(f"\r{text:{self._width or 1}}", end="" if text else "\r", file=sys.stderr, flush=True)
        self._width = len(text)
