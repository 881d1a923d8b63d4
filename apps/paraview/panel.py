"""Panels, each a view of one time step, and pictures that set them side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from paraview import simple
from PIL import Image

Vector = tuple[float, float, float]

# A panel is drawn this many times larger and then shrunk, which makes its edges thin and smooth.
OVERSAMPLING = 2
MOST_BYTES = 250_000
INK = (0.13, 0.15, 0.18)


@dataclass(frozen=True)
class Scale:
    """The colours of an array: `stops` pairs values with RGB in hexadecimal."""

    association: str
    array: str
    title: str
    stops: dict[float, str]

    def lookup_table(self) -> Any:
        table = simple.GetColorTransferFunction(self.array)
        table.AutomaticRescaleRangeMode = "Never"
        table.ColorSpace = "Lab"
        table.RGBPoints = [
            number
            for value, colour in self.stops.items()
            for number in (value, *(channel / 255 for channel in bytes.fromhex(colour)))
        ]
        return table


@dataclass(frozen=True)
class Camera:
    focus: Vector
    offset: Vector
    size: tuple[int, int]


class Panel:
    def __init__(self, camera: Camera, time: float) -> None:
        self.camera = camera
        self.view = simple.CreateView("RenderView")
        self.view.ViewSize = [OVERSAMPLING * side for side in camera.size]
        self.view.ViewTime = time
        self.view.OrientationAxesVisibility = 0
        self.view.UseColorPaletteForBackground = 0
        self.view.Background = [1, 1, 1]
        self.view.KeyLightIntensity = 0.85

    def show_cells(self, source: Any, scale: Scale) -> None:
        display = self._show(source, scale)
        display.Representation = "Surface With Edges"
        display.EdgeColor = INK
        display.Ambient, display.Diffuse = 0.42, 0.68

    def show_ghost(self, source: Any) -> None:
        display = simple.Show(source, self.view)
        display.ColorArrayName = ["CELLS", ""]
        display.DiffuseColor, display.Opacity = [0.55, 0.62, 0.7], 0.22

    def show_points(self, source: Any, scale: Scale) -> None:
        display = self._show(source, scale)
        display.Ambient, display.Diffuse = 0.45, 0.6

    def show_title(self, text: str) -> None:
        display = simple.Show(simple.Text(Text=text), self.view)
        display.WindowLocation = "Upper Center"
        display.Color = INK
        display.FontSize = 22 * OVERSAMPLING

    def show_legend(self, scale: Scale) -> None:
        bar = simple.GetScalarBar(scale.lookup_table(), self.view)
        bar.Visibility = 1
        bar.Title, bar.ComponentTitle = scale.title, ""
        bar.AutoOrient, bar.Orientation = 0, "Horizontal"
        bar.WindowLocation, bar.Position = "Any Location", [0.06, 0.03]
        bar.ScalarBarLength, bar.ScalarBarThickness = 0.33, 10 * OVERSAMPLING
        bar.TitleColor = bar.LabelColor = INK
        bar.TitleFontSize = bar.LabelFontSize = 15 * OVERSAMPLING
        bar.UseCustomLabels, bar.CustomLabels = 1, list(scale.stops)
        bar.AutomaticLabelFormat, bar.LabelFormat, bar.AddRangeLabels = 0, "%g", 0

    def capture(self) -> Any:
        simple.Render(self.view)  # The first rendering resets the camera.
        focus, offset = self.camera.focus, self.camera.offset
        self.view.CameraFocalPoint = focus
        self.view.CameraPosition = [at + by for at, by in zip(focus, offset, strict=True)]
        self.view.CameraViewUp = [0, 0, 1]
        self.view.CameraViewAngle = 20
        with TemporaryDirectory() as folder:
            shot = Path(folder) / "panel.png"
            simple.SaveScreenshot(str(shot), self.view)
            return Image.open(shot).resize(self.camera.size, Image.Resampling.LANCZOS)

    def _show(self, source: Any, scale: Scale) -> Any:
        display = simple.Show(source, self.view)
        display.ColorArrayName = [scale.association, scale.array]
        display.LookupTable = scale.lookup_table()
        return display


def save_side_by_side(panels: Sequence[Panel], path: Path) -> None:
    width, height = panels[0].camera.size
    picture = Image.new("RGB", (width * len(panels), height))
    for place, panel in enumerate(panels):
        picture.paste(panel.capture(), (place * width, 0))
    picture.save(path, optimize=True)
    if path.stat().st_size > MOST_BYTES:
        # This method of choosing a palette keeps the rare colours, those of the worst cells.
        paletted = picture.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        paletted.save(path, optimize=True)
    print(f"wrote {path}")
