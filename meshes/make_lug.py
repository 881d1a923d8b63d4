"""Writes lug.inp: a CalculiX model of a lug that is held at its foot and pulled at its eye."""

from pathlib import Path

import gmsh

MODEL = """*MATERIAL, NAME=STEEL
*ELASTIC
210000, 0.3
*SOLID SECTION, ELSET=LUG, MATERIAL=STEEL
*BOUNDARY
FOOT, 1, 3
*STEP
*STATIC
** 6,000 N, shared by the nodes of the eye
*CLOAD
EYE, 1, {force:.6f}
*EL FILE
S
*NODE PRINT, NSET=FOOT, TOTALS=ONLY
RF
*END STEP
"""


def main() -> None:
    gmsh.initialize(readConfigFiles=False)
    shapes, mesh = gmsh.model.occ, gmsh.model.mesh
    head = shapes.addCylinder(50, 0, 0, 0, 0, 8, 20)
    body, _ = shapes.fuse([(3, shapes.addBox(0, -20, 0, 50, 40, 8))], [(3, head)])
    shapes.cut(body, [(3, shapes.addCylinder(50, 0, 0, 0, 0, 8, 10))])
    shapes.synchronize()
    gmsh.option.setNumber("Mesh.MeshSizeMax", 7)
    mesh.generate(3)
    mesh.setOrder(2)

    numbers, places, _ = mesh.getNodes()
    nodes = dict(zip(numbers, places.reshape(-1, 3).round(9) + 0.0, strict=True))
    cells = mesh.getElementsByType(11)[1].reshape(-1, 10)[:, [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]]
    foot = [node for node, (x, _, _) in nodes.items() if x == 0]
    eye = [node for node, (x, y, _) in nodes.items() if (x - 50) ** 2 + y**2 < 100.001]
    lines = ["*HEADING", "A lug, in mm and N", "*NODE"]
    lines += [f"{node}, {x:.11g}, {y:.11g}, {z:.11g}" for node, (x, y, z) in nodes.items()]
    lines += ["*ELEMENT, TYPE=C3D10, ELSET=LUG"]
    lines += [", ".join(map(str, [number, *cell])) for number, cell in enumerate(cells, 1)]
    lines += ["*NSET, NSET=FOOT", *map(str, foot), "*NSET, NSET=EYE", *map(str, eye)]
    text = "\n".join([*lines, MODEL.format(force=6000 / len(eye))])
    Path(__file__).with_name("lug.inp").write_text(text)


if __name__ == "__main__":
    main()
