import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/step/adapt_step.py"


@pytest.mark.skipif(not find_spec("gmsh"), reason="Gmsh's module is not installed")
def test_only_the_function_puts_the_vertices_on_the_cad_faces():
    command = [sys.executable, EXAMPLE, "--size", "3"]
    printed = subprocess.check_output(command, text=True, timeout=120)
    facets, recovered, projected = map(float, re.findall(r"largest gap (\S+)", printed))
    assert projected < 1e-4 < recovered < facets / 2
