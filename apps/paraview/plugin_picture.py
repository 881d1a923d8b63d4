"""Checks the plug-in against the command, and takes a picture of ParaView's window with it.

usage: pvpython plugin_picture.py REFINE PICTURE_FOLDER
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from checks import expect, fetch
from paraview import simple
from PIL import Image, ImageGrab

HERE = Path(__file__).resolve().parent
MESHES = HERE.parents[1] / "meshes"
PLUGIN = HERE / "tetrefine_plugin.py"
WINDOW = (1600, 920)
STATUS_BAR = 32

# The line that docs/paraview.md gives for ParaView 5.11.0 on Python 3.11.
REMEDY = "import inspect; inspect.getargspec = inspect.getfullargspec"

# ParaView runs this within its window.
SCENE = """
{remedy}
from paraview.simple import *
LoadPlugin({plugin!r}, ns=globals())
housing = XMLUnstructuredGridReader(registrationName="housing.vtu", FileName=[{mesh!r}])
adapted = Tetrefine(Input=housing, Command="refine", Adapt=1, Curved=1)
adapted.Size = '2 + 0.4*distance("bore")'
view = GetActiveViewOrCreate("RenderView")
display = Show(adapted, view)
display.SetRepresentationType("Surface With Edges")
ColorBy(display, ("CELLS", None))
view.UseColorPaletteForBackground, view.Background = 0, [1, 1, 1]
Render()
view.CameraFocalPoint, view.CameraPosition = (0, 0, 37), (100, -200, 125)
view.CameraViewUp = (0, 0, 1)
SetActiveSource(adapted)
Render()
open({done!r}, "w").close()
"""


def check(refine: str, mesh: Path, options: list[str], **properties: Any) -> None:
    report = mesh.with_suffix(".json")
    subprocess.run([refine, mesh, *options, "--report", report], check=True, capture_output=True)
    figures = json.loads(report.read_text())
    grid = fetch(simple.Tetrefine(simple.OpenDataFile(str(mesh)), Command=refine, **properties))
    expect(f"{properties}: vertices", grid.GetNumberOfPoints(), figures["vertices"])
    expect(f"{properties}: regions", grid.GetCellData().HasArray("region"), 1)
    print(f"{properties}: ParaView finds {figures['vertices']:,} vertices")


def check_plugin(refine: str, ground: Path, housing: Path) -> None:
    exec(REMEDY)
    simple.LoadPlugin(str(PLUGIN), ns=vars(simple))
    points = str(MESHES / "electrodes.csv")
    check(refine, ground, ["--insert", points], Insert=points)
    check(refine, ground, ["--uniform", "1"], Uniform=1)
    size = '4 + 0.4*distance("bore")'
    check(refine, housing, ["--size", size], Size=size)
    check(refine, housing, ["--size", size, "--adapt", "--curved"], Size=size, Adapt=1, Curved=1)
    check(refine, housing, ["--mark", "x < 0"], MoreOptions="--mark 'x < 0'")


def photograph(refine: str, mesh: Path, picture: Path) -> None:
    done, script = mesh.with_name("done"), mesh.with_name("scene.py")
    script.write_text(
        SCENE.format(remedy=REMEDY, plugin=str(PLUGIN), mesh=str(mesh), done=str(done))
    )
    environment = os.environ | {"PATH": f"{Path(refine).parent}:{os.environ['PATH']}"}
    with subprocess.Popen(
        [
            "paraview",
            "--disable-registry",
            "--geometry",
            "{}x{}+0+0".format(*WINDOW),
            "--script",
            script,
        ],
        env=environment,
    ) as window:
        deadline = time.monotonic() + 300
        while not done.exists() and window.poll() is None and time.monotonic() < deadline:
            time.sleep(1)
        time.sleep(5)
        screen = ImageGrab.grab((0, 0, WINDOW[0], WINDOW[1] - STATUS_BAR))
        window.kill()
    expect("the scene is drawn", done.exists(), True)
    screen.quantize(dither=Image.Dither.NONE).save(picture, optimize=True)
    print(f"wrote {picture}")


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    refine = str(Path(sys.argv[1]).resolve())
    with TemporaryDirectory() as folder:
        ground, housing = (Path(folder, f"{name}.vtu") for name in ("ground", "housing"))
        for mesh in (ground, housing):
            source = MESHES / f"{mesh.stem}.msh"
            subprocess.run([refine, source, "-o", mesh], check=True, capture_output=True)
        check_plugin(refine, ground, housing)
        photograph(refine, housing, Path(sys.argv[2], "plugin.png"))


if __name__ == "__main__":
    main()
