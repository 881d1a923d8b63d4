"""What a mesh remembers of `curve`."""

from typing import Any

import numpy as np

from tetrefine._errors import InvalidInput


class Curving:
    """The engine calls this in place of `project`, for as long as the mesh lives.

    It only borrows it. So the garbage collector sees every reference, and the engine can drop its
    own without the GIL.
    """

    def __init__(self) -> None:
        #: What `curve` was given about the surfaces, or None.
        self.options: dict[str, Any] | None = None

    def __call__(self, coordinates: bytearray, groups: bytearray, entities: bytearray) -> bytes:
        project = (self.options or {}).get("project")
        if project is None:
            return bytes(coordinates)
        points = np.frombuffer(coordinates).reshape(-1, 3)
        shape = points.shape
        answer = project(points, np.frombuffer(groups, np.int32), np.frombuffer(entities, np.int32))
        wanted = f"project must return the moved points, as real numbers in the shape {shape}"
        try:
            moved = np.asarray(answer).astype(np.float64, casting="same_kind", copy=False)
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"{wanted}, not this {type(answer).__name__}") from error
        if moved.shape != shape:
            raise InvalidInput(f"{wanted}, not {moved.shape}")
        return moved.tobytes()
