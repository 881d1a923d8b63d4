"""Tetrahedral mesh refinement on the GPU or the CPU, for arrays of NumPy, CuPy and PyTorch."""

from tetrefine import _core
from tetrefine._command import run
from tetrefine._context import Context, why_unavailable
from tetrefine._conversion import from_meshio, from_pyvista, to_meshio, to_pyvista
from tetrefine._errors import (
    BackendError,
    ConversionWarning,
    Error,
    InvalidExpression,
    InvalidInput,
    InvalidMesh,
    MeshWarning,
    TooLarge,
)
from tetrefine._formats import read_points
from tetrefine._kinds import FieldKind
from tetrefine._mesh import Mesh, delaunay, read
from tetrefine._options import StepOptions
from tetrefine._records import (
    CellStatistics,
    Group,
    History,
    KernelTime,
    KeyStatistics,
    MemoryUse,
    MeshArrays,
    MeshCheck,
    MeshStatistics,
    Period,
    PointCloud,
    PointStatus,
    Progress,
    RoundStatistics,
    Summary,
    SurfaceFaces,
    SurfaceFit,
    TakenFields,
)
from tetrefine._resident import PointLocations
from tetrefine._steps import AdaptResult, ImproveResult, InsertResult, RefineResult, StepResult
from tetrefine._transfer import Transfer

__version__ = _core.version()

__all__ = [
    "AdaptResult",
    "BackendError",
    "CellStatistics",
    "Context",
    "ConversionWarning",
    "Error",
    "FieldKind",
    "Group",
    "History",
    "ImproveResult",
    "InsertResult",
    "InvalidExpression",
    "InvalidInput",
    "InvalidMesh",
    "KernelTime",
    "KeyStatistics",
    "MemoryUse",
    "Mesh",
    "MeshArrays",
    "MeshCheck",
    "MeshStatistics",
    "MeshWarning",
    "Period",
    "PointCloud",
    "PointLocations",
    "PointStatus",
    "Progress",
    "RefineResult",
    "RoundStatistics",
    "StepOptions",
    "StepResult",
    "Summary",
    "SurfaceFaces",
    "SurfaceFit",
    "TakenFields",
    "TooLarge",
    "Transfer",
    "delaunay",
    "from_meshio",
    "from_pyvista",
    "read",
    "read_points",
    "run",
    "to_meshio",
    "to_pyvista",
    "why_unavailable",
]
