"""A deck that `refine` writes gives CalculiX the problem that it was given."""

import os
import shutil
import subprocess

import numpy as np
import pytest

from decks import FACES, STEEL, Bar, cards, far, lines, members, near, places, rows, solve, static

pytestmark = pytest.mark.skipif(
    "TETREFINE_REFINE" not in os.environ or not shutil.which("ccx"),
    reason="they need CalculiX, and TETREFINE_REFINE to name the program",
)

UNIFORM = ("--uniform", "1")
ADAPT = ("--size", "0.35 + 0.1*y", "--adapt")
STEPS = {
    "uniform": (1, UNIFORM),
    "bisect": (2, ("--size", "0.6 + y")),
    "adapt": (1, ADAPT),
    "curved": (2, ("--size", "0.7", "--adapt", "--curved")),
    "coarsen": (1, ("--size", "9", "--coarsen", "--improve")),
    "raise": (1, ("--order", "2")),
    "lower": (2, ("--order", "1")),
    "linear": (2, ("--linear", *UNIFORM)),
}


class Job:
    def __init__(self, folder):
        self.folder, self.output = folder, folder / "out" / "fine.inp"
        self.output.parent.mkdir()

    def run(self, deck, *options):
        (self.folder / "job.inp").write_text(deck)
        program = [os.environ["TETREFINE_REFINE"], "--backend", "cpu", "job.inp", "-o", self.output]
        return subprocess.run([*program, *options], cwd=self.folder, capture_output=True, text=True)

    def refine(self, deck, *options):
        done = self.run(deck, *options)
        assert (done.returncode, done.stderr.count("warning")) == (0, "--linear" in options), (
            done.stderr
        )
        return self.output.read_text()

    def expect_displacements(self, of_place, step=-1):
        tables = solve(self.output)
        found, at = tables["displacements"][step], places(self.output.read_text())
        assert len(found) == len(at)
        wanted = [of_place(*at[node]) for node in found[:, 0]]
        np.testing.assert_allclose(found[:, 1:], wanted, atol=1e-5 * np.abs(wanted).max())
        return tables

    def expect_pull(self, total=1000, step=-1):
        """With no contraction, an even pull stretches the bar evenly on any mesh."""
        tables = self.expect_displacements(lambda x, y, z: (total * x / 4e5, 0, 0), step)
        assert tables["total"][step][0, 0] == pytest.approx(-total, rel=1e-6)

    def expect_refusal(self, deck, card, cause, options=UNIFORM):
        done = self.run(deck, *options)
        line = deck[: deck.rindex(card)].count("\n") + 1
        assert done.returncode == 1
        for words in (f"line {line}: {card.split(',')[0]} ", cause, "--mesh-only"):
            assert words in done.stderr
        assert not self.output.exists()


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def pulled(bar, way):
    faces = bar.faces(far)
    surface = "*SURFACE, NAME=END\n" + lines(f"{e}, S{side}" for e, side, _ in faces)
    sides = sorted({side for _, side, _ in faces})
    sets = "".join(
        f"*ELSET, ELSET=S{side}\n" + lines(e for e, own, _ in faces if own == side)
        for side in sides
    )
    model, load = {
        "surface": (surface, "*DLOAD\nEND, P, -500\n"),
        "elements": ("", "*DLOAD\n" + lines(f"{e}, P{side}, -500" for e, side, _ in faces)),
        "sets": (sets, "*DLOAD\n" + lines(f"S{side}, P{side}, -500" for side in sides)),
        "nodes": ("", lines(f"*CLOAD\n{n}, 1, {f:.12g}" for n, f in bar.pull(1000).items())),
        "set": ("", f"*CLOAD\nFAR, 1, {1000 / len(bar.nodes(far)):.12g}\n"),
        "shift": ("", "*BOUNDARY\n" + lines(f"{n}, 1, 1, 0.01" for n in bar.nodes(far))),
    }[way]
    by_number = lines(f"{n}, 1\n{n}, 2, 3" for n in bar.nodes(near))
    return bar.deck(model, load, by_number if way in ("nodes", "shift") else "NEAR, 1, 3\n")


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("way", ["surface", "elements", "sets", "nodes", "set", "shift"])
def test_a_pull_stays_even_however_it_is_said(job, way, step):
    order, options = STEPS[step]
    job.refine(pulled(Bar(order), way), *options)
    job.expect_pull()


@pytest.mark.parametrize("way", ["sets", "nodes"])
def test_a_written_deck_can_be_refined_again(job, way):
    job.refine(job.refine(pulled(Bar(), way), *UNIFORM), *ADAPT)
    job.expect_pull()


def test_a_plain_conversion_changes_nothing(job):
    deck = "** first\n" + pulled(Bar(), "set") + "*RESTART, READ\n\n"
    assert job.refine(deck) == deck


def test_other_cards_pass_in_order(job):
    others = "** Café, 1\n*Unheard Of ,  a = b\n 1, 2.,\n\n  *AMPLITUDE, NAME=A\n0, 0\n"
    deck = "*Heading\n my bar\n" + Bar().deck(others, "*CLOAD\n** why\nFAR, 1, 5\n")
    fine = job.refine(deck, *UNIFORM)
    assert fine.startswith("*Heading\n my bar\n")
    assert others + STEEL + "*BOUNDARY\nNEAR, 1, 3\n*STEP\n*STATIC\n*CLOAD\n** why\n" in fine


def test_includes_are_written_in_their_places(job):
    bar = Bar()
    (job.folder / "mesh.msh").write_text(bar.mesh())
    (job.folder / "forces").write_text(lines(f"{n}, 1, {f:.9f}" for n, f in bar.pull(1000).items()))
    deck = bar.deck(step="*CLOAD, INPUT=forces\n").replace(bar.mesh(), "*INCLUDE, INPUT=mesh.msh\n")
    for options in ((), UNIFORM):
        job.refine(deck, *options)
        job.expect_pull()
    (job.folder / "nodes.inp").write_text(bar.mesh())
    assert job.run(deck.replace("mesh.msh", "nodes.inp"), "-o", "nodes.inp").returncode != 0
    assert (job.folder / "nodes.inp").read_text() == bar.mesh()


def test_a_result_drives_the_next_mesh(job):
    deck = Bar(2).deck(step="*CLOAD\nFAR, 3, 1\n*EL FILE\nS\n")
    job.refine(deck)
    [before] = solve(job.output)["total"]
    result = job.output.with_suffix(".frd")
    done = job.run(deck, "--fields-from", result, "--mark-top", "MISES:0.2")
    assert done.returncode == 0, done.stderr
    new = [
        place for node, place in places(job.output.read_text()).items() if node > len(Bar(2).points)
    ]
    assert np.mean(new, axis=0)[0] < 1.5
    np.testing.assert_allclose(solve(job.output)["total"][0], before, atol=1e-6)


def test_renumbering_needs_the_mesh_alone(job):
    assert "--mesh-only" in job.run(Bar().deck(), "--renumber").stderr
    assert not job.output.exists()
    assert job.run(Bar().deck(), "--renumber", "--mesh-only").returncode == 0


@pytest.mark.parametrize("step", STEPS)
def test_uneven_forces_keep_their_total_and_moment(job, step):
    order, options = STEPS[step]
    bar = Bar(order)
    loaded = [*bar.nodes(far), *bar.nodes(lambda x, y, z: (x == 0) & (z == 1))]
    forces = np.random.default_rng(1).uniform(-1, 2, len(loaded)).round(3)
    deck = bar.deck(
        step="*CLOAD\n" + lines(f"{n}, 3, {f}" for n, f in zip(loaded, forces, strict=True))
    )

    def resultant(text, is_on_end):
        at = places(text)
        loads = [(at[int(node)], float(force)) for node, _, force in rows(text, r"\*CLOAD")]
        return sum(f * np.r_[1, p] for p, f in loads if (p[0] == 4) == is_on_end)

    fine = job.refine(deck, *options)
    for is_on_end in (True, False):
        np.testing.assert_allclose(
            resultant(fine, is_on_end), resultant(deck, is_on_end), atol=1e-4
        )


def test_a_later_step_replaces_a_load(job):
    bar = Bar()
    count = len(bar.nodes(far))
    deck = pulled(bar, "nodes") + static(f"*CLOAD\nFAR, 1, {3000 / count}\n")
    job.refine(deck, *ADAPT)
    job.expect_pull(1000, step=0)
    job.expect_pull(3000, step=1)


@pytest.mark.parametrize("step", ["uniform", "adapt", "curved"])
def test_values_on_nodes_are_interpolated(job, step):
    order, options = STEPS[step]
    bar = Bar(order)
    heat = lines(f"{n}, {10 * x + y:.6f}" for n, (x, y, _) in enumerate(bar.points, 1))
    turn = lines(f"{n}, 1, 1, {bar.points[n - 1, 2] / 100:.6f}" for n in bar.nodes(far))
    fine = job.refine(bar.deck(step=f"*TEMPERATURE\n{heat}*BOUNDARY, OP=MOD\n{turn}"), *options)
    at = places(fine)
    assert {int(n): float(t) for n, t in rows(fine, r"\*TEMP")} == pytest.approx(
        {n: 10 * x + y for n, (x, y, _) in at.items()}
    )
    assert {int(row[0]): float(row[3]) for row in rows(fine, r"\*BOUNDARY, OP")} == pytest.approx(
        {n: z / 100 for n, (x, _, z) in at.items() if x == 4}
    )


def test_halves_leave_no_gap_between_them(job):
    bar = Bar()
    sets = bar.node_set("LOW", lambda x, y, z: y < 1) + bar.node_set("HIGH", lambda x, y, z: y > 1)
    sets += bar.node_set("A", lambda x, y, z: (x == 0) & (y < 1))
    sets += bar.node_set("B", lambda x, y, z: (x == 0) & (y > 1))
    sets += "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nNALL, 0\n"
    deck = bar.deck(sets, "*TEMPERATURE\nLOW, 100\n", "A, 1, 1\nB, 1, 1\n1, 2, 3\n3, 2, 2\n")
    for options in (UNIFORM, ADAPT):
        job.refine(deck + static("*TEMPERATURE\nHIGH, 100\n"), *options)
        job.expect_displacements(lambda x, y, z: (x / 1000, y / 1000, z / 1000))


def test_a_set_still_overrides_the_lines_before_it(job):
    bar = Bar()
    shift = lines(f"{n}, 1, 1, 0.5" for n in bar.nodes(far))
    job.refine(bar.deck(step=f"*BOUNDARY\n{shift}FAR, 1, 1, 0.01\n1, 1, 1, 0\n"), *UNIFORM)
    job.expect_pull()


def test_a_distributing_coupling_passes_its_load_on_at_second_order(job):
    bar = Bar()
    weights = lines(f"{n}, {weight:.9f}" for n, weight in bar.pull(1).items())
    model = "*NODE\n500, 4, 1, 0.5\n*ELEMENT, TYPE=DCOUP3D, ELSET=HAND\n900, 500\n"
    model += f"*DISTRIBUTING COUPLING, ELSET=HAND\n{weights}"
    job.refine(bar.deck(model, "*CLOAD\n500, 1, 1000\n"), "--order", "2")
    assert solve(job.output)["total"][0][0, 0] == pytest.approx(-1000)


def test_fluxes_and_films_cover_the_same_faces(job):
    bar = Bar()
    flux = lines(f"{e}, S{side}, 6" for e, side, _ in bar.faces(far))
    film = lines(f"{e}, F{side}, 20, 3" for e, side, _ in bar.faces(near))
    step = f"*HEAT TRANSFER, STEADY STATE\n*DFLUX\n{flux}*FILM\n{film}*NODE PRINT, NSET=NALL\nNT\n"
    start = "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nNALL, 0\n"
    at = places(job.refine(f"{bar.mesh()}{STEEL}{start}*STEP\n{step}*END STEP\n", *ADAPT))
    [found] = solve(job.output)["temperatures"]
    np.testing.assert_allclose(found[:, 1], [22 + 3 * at[n][0] for n in found[:, 0]], rtol=1e-5)


def test_a_load_on_single_elements_goes_to_their_children(job):
    bar = Bar()
    inside = np.flatnonzero(bar.points[bar.cells].min(axis=1)[:, 0] > 1) + 1
    deck = bar.deck(step="*DLOAD\n" + lines(f"{e}, GRAV, 10, 1, 0, 0" for e in inside))
    job.refine(deck.replace("*ELASTIC", "*DENSITY\n2\n*ELASTIC"), *ADAPT)
    assert solve(job.output)["total"][0][0, 0] == pytest.approx(-100)


@pytest.mark.parametrize("step", ["uniform", "adapt", "curved", "coarsen"])
def test_what_is_named_one_by_one_stays(job, step):
    order, options = STEPS[step]
    bar = Bar(order)
    node = bar.cells[40, -1] + 1
    spring = f"*ELEMENT, TYPE=SPRING1, ELSET=COIL\n900, {node}\n*SPRING, ELSET=COIL\n2\n5.\n"
    deck = pulled(bar, "surface").replace(STEEL, spring + STEEL) + "*RELEASE\n7, S1, ALLM\n"
    fine = job.refine(deck, *options)
    assert spring in fine
    assert places(fine)[node] == pytest.approx(bar.points[node - 1])
    cells = {row[0]: row[1:] for row in rows(fine, r"\*ELEMENT, TYPE=C3D")}
    assert any(str(node) in cell for cell in cells.values())
    assert cells["7"] == [str(n + 1) for n in bar.cells[6]]


def tied_by_equations(bar):
    first, *others = bar.nodes(far)
    equations = "*EQUATION\n" + lines(f"2\n{n}, 1, 1, {first}, 1, -1" for n in others)
    return bar.deck(equations, f"*CLOAD\n{first}, 1, 1000\n")


@pytest.mark.parametrize("options", [UNIFORM, ADAPT])
def test_a_face_that_equations_tie_gains_no_loose_node(job, options):
    bar = Bar()
    assert len(places(job.refine(tied_by_equations(bar), *options))) > 2 * len(bar.points)
    job.expect_pull()


def test_a_rigid_body_follows_its_set(job):
    body = "*NODE, NSET=HAND\n500, 4, 1, 0.5\n501, 4, 1, 0.5\n"
    body += "*RIGID BODY, NSET=FAR, REF NODE=500, ROT NODE=501\n"
    fine = job.refine(Bar().deck(body, "*CLOAD\n500, 1, 1000\n"), *ADAPT)
    tables, at = solve(job.output), places(fine)
    found = tables["displacements"][0]
    np.testing.assert_allclose(found[:, 1], [at[n][0] / 400 for n in found[:, 0]], atol=1e-7)


def test_sets_grow_only_along_what_they_cover(job):
    plate = Bar(axes=((0, 1, 2, 4), (0, 1, 2), (0, 1)))
    wheres = {
        "FLATS": lambda x, y, z: (z == 0) | (z == 1),
        "RIM": lambda x, y, z: (z == 1) & ((x % 4 == 0) | (y % 2 == 0)),
        "WALL": lambda x, y, z: y == 0,
        "HALF": lambda x, y, z: (y == 2) & (x <= 2),
        "ANGLE": lambda x, y, z: (z == 1) | (x == 0),
    }
    deck = plate.deck("".join(plate.node_set(name, where) for name, where in wheres.items()))
    fine = job.refine(deck, "--uniform", "2")
    at = places(fine)
    assert members(fine, "NALL") == set(at)
    for name, where in wheres.items():
        assert members(fine, name) == {n for n, p in at.items() if where(*p)}, name


def assembled(bar, more="", loads=""):
    sets = bar.node_set("NEAR", near).replace("NEAR", "NEAR, INSTANCE=A")
    sets += bar.node_set("FAR", far).replace("FAR", "FAR, INSTANCE=A")
    part = f"*PART, NAME=BAR\n{bar.mesh()}*END PART\n"
    instances = f"*INSTANCE, NAME=A, PART=BAR\n*END INSTANCE\n{more}"
    rest = f"{STEEL}*BOUNDARY\nNEAR, 1, 3\n{static(loads)}"
    return f"{part}*ASSEMBLY, NAME=ALL\n{instances}{sets}*END ASSEMBLY\n{rest}"


def test_an_assembly_of_one_part_runs_again_and_again(job):
    bar = Bar()
    deck = assembled(bar, loads=f"*CLOAD\nFAR, 1, {1000 / len(bar.nodes(far))}\n")
    for options in (UNIFORM, ADAPT):
        deck = job.refine(deck, *options)
        job.expect_pull()
    # Abaqus takes no bare number there, and CalculiX no instance's name.
    assert all(row[0].startswith("_") for row in rows(deck, r"\*CLOAD"))
    assert len(rows(deck, r"\*CLOAD")) >= sum("=_tet" in head for head, _ in cards(deck))


def test_instances_of_one_part_get_parts_of_their_own(job):
    bar = Bar()
    moved = "*INSTANCE, NAME=B, PART=BAR\n10, 0, 0\n10, 0, 0, 10, 0, 1, 90\n*END INSTANCE\n"
    loads = "*DLOAD\n" + lines(f"B.{e}, P{side}, 7" for e, side, _ in bar.faces(far))
    done = job.run(assembled(bar, moved, loads), "--size", "x > 6 ? 0.8 : 9")
    assert done.returncode == 0, done.stderr
    _, first, second = job.output.read_text().split("*PART, ")
    assert second.startswith("NAME=B-BAR\n")
    assert moved.replace("PART=BAR", "PART=B-BAR") in second
    np.testing.assert_array_equal(list(places(first).values()), bar.points)
    at = places(second)
    assert len(at) > len(bar.points)
    np.testing.assert_allclose([at[n + 1] for n in range(len(bar.points))], bar.points, atol=1e-14)
    cells = {f"B.{row[0]}": row[1:] for row in rows(second, r"\*ELEMENT")}
    area = 0
    for element, label, _ in rows(second, r"\*DLOAD"):
        a, b, c = (at[int(cells[element][k])] for k in FACES[int(label[1])][:3])
        assert a[0] == b[0] == c[0] == 4
        area += np.linalg.norm(np.cross(b - a, c - a)) / 2
    assert area == pytest.approx(2)


def test_new_groups_become_sets(job):
    (job.folder / "probe.csv").write_text("x,y,z\n2.2,1.1,0.3\n")
    options = ("--insert", "probe.csv", "--insert-group", "PROBE", "--cut", "x - 3")
    fine = job.refine(pulled(Bar(), "surface"), *options)
    assert [places(fine)[node].tolist() for node in members(fine, "PROBE")] == [[2.2, 1.1, 0.3]]
    assert rows(fine, r"\*SURFACE.*NAME=cut")
    job.expect_pull()


def test_another_order_keeps_the_kind_of_element(job):
    deck = Bar().mesh("DC3D") + STEEL
    assert "*ELEMENT, TYPE=DC3D10\n" in job.refine(deck, "--order", "2")


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        ("*TEMPERATURE, FILE=heat.frd\n", "from a file"),
        ("*INITIAL CONDITIONS, TYPE=STRESS\n3, 1, 5, 0, 0, 0, 0, 0\n", "element 3"),
        ("*CFILM\nFAR, 0.1, 20, 3\n", "an area"),
        ("*CSTRANGE\nFAR, 1, 3\n", "not known"),
        ("*CLOAD\nFAR, 1, <force>\n", "expected a number"),
        ("*CLOAD\nFAR, 1, 5\n", "*TRANSFORM"),
        ("*CLOAD, INPUT=gone\n", "no file"),
        ("*BOUNDARY\n999, 1\n", "no node"),
    ],
)
def test_a_card_that_cannot_be_carried_is_refused(job, card, cause):
    turned = "*NSET, NSET=ONE\n36\n*TRANSFORM, NSET=ONE\n0, 1, 0, 0, 0, 1\n"
    deck = Bar().deck(turned) + card
    job.expect_refusal(deck, card.split("\n")[0], cause)
    assert "*STEP" not in job.run(deck, *UNIFORM, "--mesh-only").stdout + job.output.read_text()


def test_what_another_order_would_spoil_is_refused(job):
    job.expect_refusal(tied_by_equations(Bar()), "*EQUATION", "node by node", ("--order", "2"))
    stressed = Bar().deck("*INITIAL CONDITIONS, TYPE=STRESS\n3, 1, 5, 0, 0, 0, 0, 0\n")
    job.expect_refusal(stressed, "*INITIAL CONDITIONS", "integration points", ("--order", "2"))
    bar = Bar(2)
    deck = bar.deck(step=f"*CLOAD\n{len(bar.points)}, 1, 5\n")
    job.expect_refusal(deck, "*CLOAD", f"node {len(bar.points)}", ("--order", "1"))


def test_replacing_a_part_of_a_load_is_refused(job):
    bar = Bar()
    deck = pulled(bar, "set") + static(f"*CLOAD\n{bar.nodes(far)[0]}, 1, 5\n")
    job.expect_refusal(deck, "*CLOAD", "only a part")
