"""A ParaView filter that inserts points into a tetrahedral mesh, refines it or adapts it.

It runs the `refine` command on temporary files, so it needs nothing of ParaView's own Python.
"""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from paraview import print_error, print_warning
from paraview.util.vtkAlgorithm import VTKPythonAlgorithmBase, smdomain, smproperty, smproxy
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader, vtkXMLUnstructuredGridWriter

MISSED_TARGET = 3

FILE = '<FileListDomain name="files"/>'
SWITCH = '<BooleanDomain name="bool"/>'


class Setting(NamedTuple):
    default: str | int
    documentation: str
    flag: str = ""
    domain: str = ""


SETTINGS = {
    "Insert": Setting("", "A file of points to make vertices.", "--insert", FILE),
    "Uniform": Setting(0, "Split every cell into 8, so many times.", "--uniform"),
    "Size": Setting("", "The edge length: a number, or an expression as 1 + 0.2*x.", "--size"),
    "Adapt": Setting(0, "Remesh into good cells, and do not only bisect.", "--adapt", SWITCH),
    "ErrorOf": Setting("", "Adapt so as to interpolate this point array best.", "--error-of"),
    "Vertices": Setting(0, "How many that is to take. 0 is as many as now.", "--vertices"),
    "Curved": Setting(0, "Take surfaces as samples of smooth ones.", "--curved", SWITCH),
    "MoreOptions": Setting("", "Any other options of the refine command."),
    "Command": Setting("refine", "The refine command, or its path."),
}


def property_xml(name: str, setting: Setting) -> str:
    kind = "StringVectorProperty" if isinstance(setting.default, str) else "IntVectorProperty"
    return f"""<{kind} name="{name}" command="SetOption" initial_string="{name}"
                 number_of_elements="1" default_values="{setting.default}">
                 {setting.domain}<Documentation>{setting.documentation}</Documentation>
               </{kind}>"""


def arguments_of(values: dict[str, Any]) -> list[str]:
    """What is empty or 0 is not asked for."""
    flags = [
        setting.flag if setting.domain == SWITCH else f"{setting.flag}={values[name]}"
        for name, setting in SETTINGS.items()
        if setting.flag and values.get(name)
    ]
    return flags + shlex.split(values.get("MoreOptions") or "")


def run_refine(grid: Any, values: dict[str, Any]) -> Any:
    name = values.get("Command") or "refine"
    command = shutil.which(Path(name).expanduser().as_posix())
    if command is None:
        raise ValueError(f"there is no program '{name}'. Give the path of `refine` as the Command")
    # ParaView's would mislead the Python that starts a `refine` from pip.
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
    with TemporaryDirectory(prefix="tetrefine-") as folder:
        given, result = (str(Path(folder, file)) for file in ("input.vtu", "output.vtu"))
        writer = vtkXMLUnstructuredGridWriter()
        writer.SetInputData(grid)
        writer.SetFileName(given)
        writer.SetHeaderTypeToUInt64()
        writer.SetCompressorTypeToNone()
        writer.EncodeAppendedDataOff()
        if not writer.Write():
            raise OSError(f"{given} cannot be written")
        run = subprocess.run(
            [command, given, "-o", result, *arguments_of(values)],
            env=environment,
            capture_output=True,
            errors="replace",
        )
        messages = run.stderr.replace(given, "the input").strip()
        if run.returncode not in (0, MISSED_TARGET):
            raise ValueError(messages or f"{command} ended with status {run.returncode}")
        if messages:
            print_warning("%s", messages)
        reader = vtkXMLUnstructuredGridReader()
        reader.SetFileName(result)
        reader.Update()
        return reader.GetOutput()


@smproxy.filter(name="Tetrefine", label="Tetrefine")
@smproperty.xml("".join(property_xml(*entry) for entry in SETTINGS.items()))
@smproperty.input(name="Input")
@smdomain.datatype(dataTypes=["vtkUnstructuredGrid"], composite_data_supported=False)
class Tetrefine(VTKPythonAlgorithmBase):  # type: ignore[misc]
    """Inserts points into a tetrahedral mesh, refines it or adapts it. Its arrays follow."""

    def __init__(self) -> None:
        super().__init__(inputType="vtkUnstructuredGrid", outputType="vtkUnstructuredGrid")
        self.values: dict[str, Any] = {}

    def SetOption(self, name: str, value: str | int) -> None:  # noqa: N802
        self.values[name] = value
        self.Modified()

    def RequestData(self, request: Any, inputs: Any, outputs: Any) -> int:  # noqa: N802
        output = vtkUnstructuredGrid.GetData(outputs)
        try:
            output.ShallowCopy(run_refine(vtkUnstructuredGrid.GetData(inputs[0]), self.values))
        except (OSError, ValueError) as error:
            # Returning 0 would bury the message under a dump of the request.
            output.Initialize()
            print_error("Tetrefine: %s", error)
        return 1
