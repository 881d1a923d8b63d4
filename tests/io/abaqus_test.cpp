#include <sstream>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

/// An octahedron of four cells around the chord from node 50 to node 60.
const std::string octahedron = R"(*Node
10, 1., 0, 0
20, 0, 1D0
30, -1, , 0
** a comment between data lines
40, 0, -1, 0
50, 0, 0, -1
60, 0, 0, 1
*Element, type=C3D4H,
  elset=All
1, 50, 60, 10, 20,
2, 50, 60,
   20, 30
3, 50, 60, 30, 40
4, 50, 60, 40, 10
)";

class Abaqus : public FileTest {
 protected:
  MeshData parse(const std::string& deck, ReadOptions options = {}) {
    options.mesh_only = true;
    return read(save("in.inp", deck), options);
  }

  std::string written(const MeshData& mesh) {
    write_mesh(folder_ / "out.inp", mesh, {.on_warning = gather()});
    return contents(folder_ / "out.inp");
  }
};

TEST_F(Abaqus, SetsBecomeGroupsAndComeBack) {
  const MeshData mesh = parse(octahedron + R"deck(*elset, elset="Odd (ones)", generate
1, 999999999999, 2
*ELSET, ELSET=More
"odd (ONES)", 2
*Solid Section, elset=More, material=Steel
*Material, name=Steel
)deck");
  EXPECT_THAT(mesh.groups, ElementsAre(Group{3, 1, "More"}, Group{3, 2, "All"},
                                       Group{3, 3, "Odd (ones)"}, Group{3, 4, "type:C3D4H"}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("*SOLID SECTION and *MATERIAL")));
  EXPECT_THAT(written(mesh), AllOf(HasSubstr("TYPE=C3D4H\n1, 50, 60, 10, 20\n"),
                                   HasSubstr("ELSET=\"Odd (ones)\"\n1, 3\n")));
  EXPECT_EQ(read(folder_ / "out.inp"), mesh);
}

TEST_F(Abaqus, SurfacesKeepTheirSides) {
  const MeshData mesh = parse(
      octahedron + "*Surface, name=A\n1, S2\n*Surface, name=B\n2, S1\n*Surface, name=Skin\nAll\n");
  EXPECT_EQ(mesh.element_count(2), 9U);
  EXPECT_THAT(written(mesh), AllOf(HasSubstr("NAME=A\n1, S2\n"), HasSubstr("NAME=B\n2, S1\n"),
                                   HasSubstr("NAME=Skin\n1, S3\n1, S4\n2, S3\n")));
}

TEST_F(Abaqus, NodeSetsCoverFacesAndEdgesButNoChords) {
  const MeshData mesh = parse(octahedron +
                              "*Nset, nset=Poles\n50, 60\n*Nset, nset=Face\n10, 20, 60\n*Nset, "
                              "nset=Edge\n30, 40\n*Nset, nset=Body, elset=All\n");
  EXPECT_THAT(mesh.points.nodes, ElementsAre(4, 5));
  EXPECT_THAT(mesh.lines.nodes, ElementsAre(2, 3));
  EXPECT_THAT(mesh.triangles.nodes, testing::UnorderedElementsAre(0, 1, 5));
  EXPECT_THAT(mesh.point_fields, ElementsAre(Field{"nset:Body", 1, Field::Reals(6, 1.0)}));
  EXPECT_THAT(
      written(mesh),
      AllOf(HasSubstr("NSET=Poles\n50, 60\n"), HasSubstr("NSET=Face\n10, 20, 60\n"),
            HasSubstr("NSET=Edge\n30, 40\n"), HasSubstr("NSET=Body\n10, 20, 30, 40, 50, 60\n")));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Abaqus, PlacesInstancesOfAnIncludedPart) {
  save("Part.INP", octahedron);
  const MeshData mesh = parse(R"(*Part, name=P
*Include, input=part.inp
*End Part
*Assembly, name=A
*Instance, name=One, part=P
*End Instance
*Instance, name=Two, part=p
5, 0, 0
0, 0, 0, 0, 0, 2, 90
*End Instance
*Nset, nset=Tips, instance=Two
10
*Nset, nset=Tips
One.30
*End Assembly
)");
  EXPECT_EQ(mesh.vertices.at(6), (Point{0, 6, 0}));
  EXPECT_EQ(mesh.vertex_numbers.at(6), 70);
  EXPECT_THAT(mesh.points.nodes, ElementsAre(2, 6));
  EXPECT_EQ(mesh.groups.at(1).name, "Two.All");
}

TEST_F(Abaqus, KeepsShellsAndBeams) {
  const MeshData mesh =
      parse(octahedron +
            "*Element, type=S3R, elset=Skin\n5, 10, 20, 60\n*Element, type=B31\n6, 10, 20, 30\n");
  EXPECT_THAT(written(mesh),
              AllOf(HasSubstr("TYPE=S3R\n5, 10, 20, 60\n"), HasSubstr("TYPE=B31\n6, 10, 20\n"),
                    HasSubstr("ELSET=Skin\n5\n")));
}

TEST_F(Abaqus, KeepsEveryBitInFieldsOfTwentyCharacters) {
  MeshData mesh = parse(octahedron);
  mesh.vertices[0] = {-1.2345678901234567e-105, -0.012345678901234567, 1.2345678901234567e+25};
  mesh.groups[0].name = "Grès \"A\", 1.5";
  std::istringstream text(written(mesh));
  for (std::string line; std::getline(text, line);) {
    std::istringstream items(line);
    for (std::string item; line[0] != '*' && items >> item;)
      EXPECT_LE(item.size() - item.ends_with(','), 20U);
  }
  EXPECT_EQ(read(folder_ / "out.inp"), mesh);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("as \"Gr_s _A__ 1_5\"")));
}

TEST_F(Abaqus, NamesWhatIsWrong) {
  const auto failure = [&](const std::string& more) {
    return read_failure(save("in.inp", octahedron + more));
  };
  EXPECT_THAT(failure("5, 10, 20, 30, 99\n"), HasSubstr("in.inp, line 16: there is no node 99"));
  EXPECT_THAT(failure("5, 10, 20,\n"), HasSubstr("line 16: a C3D4H element needs 4 nodes"));
  EXPECT_THAT(failure("*Elset, elset=A\nB\n"), HasSubstr("no element set \"B\""));
  EXPECT_THAT(failure("*Include, input=in.inp\n"), HasSubstr("without end"));
  EXPECT_THAT(failure("*Ngen\n"), HasSubstr("*NGEN is not supported"));
  EXPECT_THAT(failure("*Element, type=C3D6\n5, 10, 20, 30, 40, 50\n"), HasSubstr("needs 6 nodes"));
}

}  // namespace
}  // namespace tetrefine::io
