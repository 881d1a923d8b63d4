"""Runs the manual's samples. Those of a page build on each other."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OPTIONAL = ("cupy", "torch", "meshio", "pyvista")


def blocks_of(page):
    """The language and the text of each."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def samples_of(page):
    return [text for language, text in blocks_of(page) if language == "python"]


def needs(sample):
    return [name for name in OPTIONAL if name in sample]


def cases():
    """Each sample, after the earlier ones that need nothing optional."""
    for page in ("README.md", "docs/python.md"):
        earlier = []
        for number, sample in enumerate(samples_of(page), 1):
            on_gpu = "cupy" in sample or '"cuda"' in sample
            marks = [pytest.mark.gpu] if on_gpu else []
            yield pytest.param([*earlier, sample], id=f"{page}-{number}", marks=marks)
            if not needs(sample) and not on_gpu:
                earlier.append(sample)


def test_the_manual_has_samples():
    assert len(samples_of("docs/python.md")) >= 5


@pytest.mark.parametrize("samples", list(cases()))
def test_sample_runs(samples, tmp_path, monkeypatch):
    for name in needs(samples[-1]):
        pytest.importorskip(name)
    (tmp_path / "meshes").symlink_to(ROOT / "meshes")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(samples), {})


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """Works in a folder that has the sample meshes and build/refine, which is on the path."""
    if "TETREFINE_REFINE" not in os.environ:
        pytest.skip("TETREFINE_REFINE does not name the program")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/refine").symlink_to(Path(os.environ["TETREFINE_REFINE"]).resolve())
    (tmp_path / "meshes").symlink_to(ROOT / "meshes")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "build"), prepend=os.pathsep)


def test_the_commands_of_the_readme_run(checkout):
    scripts = "".join(text for language, text in blocks_of("README.md") if language == "sh")
    commands = re.findall(r"^(?:build/)?refine .*", scripts, re.MULTILINE)
    assert len(commands) >= 3
    subprocess.run(["sh", "-ec", "\n".join(commands)], check=True)


def test_the_guide_can_be_followed(checkout):
    pytest.importorskip("meshio")
    pytest.importorskip("pyvista")
    if not shutil.which("ccx"):
        pytest.skip("CalculiX is missing")
    blocks = blocks_of("docs/guide.md")
    assert {language for language, _ in blocks} == {"sh", "python"}
    names = {}
    for language, text in blocks:
        if language == "sh":
            subprocess.run(["sh", "-ec", text], check=True)
        else:
            exec(text, names)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
