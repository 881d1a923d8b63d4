// Decks as people and other programs write them.

#include "abaqus_decks.hpp"
#include "file_test.hpp"

namespace tetrefine::io {
namespace {

using decks::bar, decks::bar_nodes, decks::bar_skin, decks::data_of, decks::grains;

class AbaqusDeck : public FileTest {
 protected:
  MeshData parse(const std::string& deck) {
    return read(save("in.inp", deck), {.mesh_only = true});
  }
  std::string failure(const std::string& deck) { return read_failure(save("in.inp", deck)); }

  std::string written(const MeshData& mesh, const std::string& name = "out.inp") {
    write_mesh(folder_ / name, mesh, {.on_warning = gather()});
    return contents(folder_ / name);
  }

  /// The deck as it is written, which must then be read back as the same mesh.
  std::string rewritten(const std::string& deck) {
    const MeshData mesh = parse(deck);
    std::string text = written(mesh);
    EXPECT_EQ(read(folder_ / "out.inp"), mesh);
    return text;
  }
};

TEST_F(AbaqusDeck, KeywordsParametersAndValuesMayBeShortened) {
  const std::string text = rewritten(replaced(bar, "*ELEMENT, TYPE", "*Elem, ty") +
                                     "*NSET, NSET=FIX, GEN\n1, 4, 1\n*ELS, EL=UPPER,\ngen\n7, 12\n"
                                     "*NSETS, NS=ODD, G\n1, 3, ,\n7,\n*SURF, NA=TIP, TY=NO\n9\n");
  EXPECT_EQ(data_of(text, "NSET=FIX"), "1, 2, 3, 4\n");
  EXPECT_EQ(data_of(text, "ELSET=UPPER"), "7, 8, 9, 10, 11, 12\n");
  EXPECT_EQ(data_of(text, "NSET=ODD"), "1, 2, 3, 7\n");
  EXPECT_EQ(data_of(text, "TYPE=NODE, NAME=TIP"), "9\n");
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(AbaqusDeck, WhatCouldChangeTheMeshIsNeverIgnored) {
  EXPECT_THAT(failure(bar + "*NSET, NSET=A, GENERAET\n1, 4\n"),
              HasSubstr("line 27: the parameter \"GENERAET\" of *NSET is not supported"));
  EXPECT_THAT(failure(bar + "*ELEMENT, TYPE=C3D4, OFFSET=9\n"), HasSubstr("\"OFFSET\""));
  EXPECT_THAT(failure(bar + "*NSET, NSET=A, INT, IN\n"), HasSubstr("IN may be short for"));
  EXPECT_THAT(failure(bar + "*NFIL\n"), HasSubstr("*NFIL is not supported"));
  EXPECT_THAT(failure(bar + "*IMPORT\n"), HasSubstr("*IMPORT is not supported"));
  EXPECT_THAT(failure(bar + "*NODE, SYSTEM=S\n13, 1, 0, 0\n"), HasSubstr("SYSTEM=R or SYSTEM=C"));
  EXPECT_THAT(failure(bar + "*NSET, NSET=A, GENERATE\n1, 2, 1, 5\n"), HasSubstr("only a start"));
}

TEST_F(AbaqusDeck, ReadsWhatTheSolversAllow) {
  const MeshData plain = parse(bar);
  EXPECT_EQ(parse("2 cubes\n" + bar), plain);
  EXPECT_EQ(parse(replaced(bar, "12, 1, 1, 2", "12, .1+1, 1Q0, 20.-1")), plain);
  EXPECT_EQ(parse(replaced(bar, "1, 1, 2, 4, 8", "1, 1\n2, 4\n8")), plain);
  EXPECT_EQ(parse(bar + "*NODE\n3, 0, 1, 0\n"), plain);
  EXPECT_THAT(warnings_, IsEmpty());

  const MeshData moved = parse(bar + "*NODE, NSET=A\n11, 0, 1, 2.5\n");
  EXPECT_EQ(moved.vertex_numbers, plain.vertex_numbers);
  EXPECT_EQ(moved.vertices.at(10), (Point{0, 1, 2.5}));
  EXPECT_THAT(moved.points.nodes, ElementsAre(10));

  EXPECT_THAT(failure(replaced(bar, "*NODE", "NODE")), HasSubstr("line 2: expected a keyword"));
  EXPECT_THAT(failure("8 1 0 0 0\n"), HasSubstr("line 1: expected a keyword"));
  EXPECT_THAT(failure(replaced(bar, "1, 1, 2, 4, 8", "1, 1, 2, 4")),
              HasSubstr("line 15: a C3D4 element needs 4 nodes"));
}

TEST_F(AbaqusDeck, AnElementMayGoOnPastTheEndOfAParallelPiece) {
  std::string deck = bar_nodes + "*ELEMENT, TYPE=C3D4\n";
  for (int i = 1; i <= 30'000; ++i) deck += std::to_string(i) + "\n1\n2\n4\n8\n";
  const MeshData mesh = parse(deck);
  EXPECT_EQ(mesh.element_count(3), 30'000U);
  EXPECT_EQ(mesh.cells.numbers.back(), 30'000);
}

TEST_F(AbaqusDeck, ASystemPlacesOnlyTheNodesThatFollowIt) {
  const MeshData mesh = parse(bar +
                              "*SYSTEM\n0, 0, 5\n*NODE\n100, .5, .5, 0\n"
                              "*SYSTEM\n1, 0, 0, 1, 2, 7\n*NODE\n101, 1, 2, 3\n"
                              "*SYSTEM\n0, 0, 0, 0, 0, 2\n3, 0, 1\n*NODE\n102, 1, 2, 3\n"
                              "*SYSTEM\n*NODE, SYSTEM=C\n103, 2, 90, 3\n");
  EXPECT_THAT(std::vector(mesh.vertices.begin() + 11, mesh.vertices.end()),
              ElementsAre(Point{1, 1, 2}, Point{.5, .5, 5}, Point{-1, 1, 3}, Point{2, 3, 1},
                          Point{0, 2, 3}));
  EXPECT_THAT(failure("*SYSTEM\n0, 0, 0, 0, 0, 1\n" + bar), HasSubstr("three axes"));
}

TEST_F(AbaqusDeck, SurfacesSeeWholeSetsButSetsOnlyWhatCameBefore) {
  const std::string text = rewritten(bar +
                                     "*ELSET, ELSET=LID\n11\n*ELSET, ELSET=COPY\nLID\n"
                                     "*SURFACE, NAME=TOP\nLID, S3\n*ELSET, ELSET=LID\n12\n");
  EXPECT_EQ(data_of(text, "NAME=TOP"), "11, S3\n12, S3\n");
  EXPECT_EQ(data_of(text, "ELSET=COPY"), "11\n");
}

TEST_F(AbaqusDeck, CombinesSurfaces) {
  const std::string text =
      rewritten(bar +
                "*SURFACE, NAME=A\n11, S3\n*SURFACE, NAME=B\n12, S3\n*SURFACE, NAME=OUTSIDE\n,\n"
                "*SURFACE, NAME=P, TYPE=NODE\n1\n*SURFACE, NAME=Q, TYPE=NODE\n12, 1.\n"
                "*SURFACE, NAME=TOP, COMBINE=UNION\nA, B\n"
                "*SURFACE, NAME=BOTH, COMBINE=INTERSECTION\nOUTSIDE, A\n"
                "*SURFACE, NAME=REST, COMBINE=DIFFERENCE\nTOP, A\n"
                "*SURFACE, NAME=PQ, COMBINE=UNION\nP, Q\n");
  EXPECT_EQ(std::ranges::count(data_of(text, "NAME=OUTSIDE"), '\n'), 20);
  EXPECT_EQ(data_of(text, "NAME=TOP"), "11, S3\n12, S3\n");
  EXPECT_EQ(parse(bar + "*SURFACE, NAME=OUTSIDE\n\n").element_count(2), 20U);
  EXPECT_EQ(data_of(text, "NAME=BOTH"), "11, S3\n");
  EXPECT_EQ(data_of(text, "NAME=REST"), "12, S3\n");
  EXPECT_EQ(data_of(text, "TYPE=NODE, NAME=PQ"), "1\n12\n");
}

TEST_F(AbaqusDeck, SurfacesStayOnShellsThatCoverCells) {
  const std::string deck = bar + bar_skin +
                           "*ELEMENT, TYPE=CPS3\n15, 1, 2, 4\n*SURFACE, NAME=LOAD\nSKIN, SNEG\n"
                           "*SURFACE, NAME=UP\n13, S2\n*SURFACE, NAME=SOLID\n11, S3\n"
                           "*SURFACE, NAME=RIM\n13, E1\n14, E1\n*SURFACE, NAME=CCX\n13, S4\n"
                           "*SURFACE, NAME=PLANE\n15, S2\n*SURFACE, NAME=FREE\nSKIN, EDGE\n";
  const std::string text = written(parse(deck));
  EXPECT_EQ(data_of(text, "NAME=LOAD"), "13, SNEG\n14, SNEG\n");
  EXPECT_EQ(data_of(text, "NAME=UP"), "13, SPOS\n");
  EXPECT_EQ(data_of(text, "NAME=SOLID"), "11, S3\n");
  EXPECT_EQ(data_of(text, "NAME=RIM"), "13, E1\n14, E1\n");
  EXPECT_EQ(data_of(text, "NAME=FREE"), "13, E1\n13, E2\n14, E2\n14, E3\n");
  EXPECT_EQ(data_of(text, "NAME=CCX"), "13, S4\n");
  EXPECT_EQ(data_of(text, "NAME=PLANE"), "15, S2\n");
  EXPECT_EQ(written(read(folder_ / "out.inp"), "again.inp"), text);
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(AbaqusDeck, LabelsAndSurfacesOfNodesComeBackAsTheyWere) {
  std::string deck = bar + "*SURFACE, NAME=SLAVE, TYPE=NODE\n9\n10\n11\n12\n";
  const std::vector<std::string> labels{"_PickedSet2", "TOP+Z",   "1st",      "Solid.1",
                                        "Grès",        "\"a b\"", "\"plain\""};
  for (const std::string& label : labels) deck += "*NSET, NSET=" + label + "\n1, 12\n";
  const std::string text = rewritten(deck);
  for (const std::string& label : labels) EXPECT_EQ(data_of(text, "NSET=" + label), "1, 12\n");
  EXPECT_EQ(data_of(text, "*SURFACE, TYPE=NODE, NAME=SLAVE"), "9\n10\n11\n12\n");
  EXPECT_THAT(text, testing::Not(HasSubstr("NSET=SLAVE")));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(AbaqusDeck, UnsortedSetsKeepTheirOrder) {
  const std::string deck = bar + bar_skin +
                           "*NSET, NSET=FAR, UNSORTED\n12, 1, 10\n*NSET, NSET=PATH, UNSORTED\n"
                           "9, 5, 1\n*ELSET, ELSET=ROW, UNSORTED\n14, 7, 13, 2\n";
  const std::string text = written(parse(deck));
  EXPECT_EQ(data_of(text, "NSET=FAR, UNSORTED"), "12, 1, 10\n");
  EXPECT_EQ(data_of(text, "ELSET=ROW, UNSORTED"), "14, 7, 13, 2\n");
  EXPECT_EQ(data_of(text, "NSET=PATH, UNSORTED"), "9, 5, 1\n");
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(AbaqusDeck, ManySetsThatFillVolumesTakeNoFields) {
  const MeshData few = parse(grains(64)), many = parse(grains(65));
  ASSERT_EQ(few.point_fields.size(), 64U);
  EXPECT_EQ(few.point_fields[0].kind, FieldKind::blended);
  EXPECT_THAT(many.point_fields, IsEmpty());
  EXPECT_EQ(many.element_count(2) + many.element_count(1) + many.element_count(0), 0U);
  EXPECT_EQ(data_of(rewritten(grains(65)), "NSET=G7"), "71, 72, 73, 74\n");
}

TEST_F(AbaqusDeck, ANamedFaceAlsoGetsANodeSet) {
  MeshData mesh = parse(bar);
  mesh.triangles = {.nodes = {0, 3, 1, 0, 2, 3}, .tags = {0, 0}};
  mesh.tags = {{{2}}};
  mesh.groups = {{2, 2, "fixed"}};
  const std::string text = written(mesh);
  EXPECT_EQ(data_of(text, "NSET=fixed"), "1, 2, 3, 4\n");
  EXPECT_EQ(data_of(text, "NAME=fixed"), "1, S1\n3, S2\n");
  EXPECT_EQ(read(folder_ / "out.inp").groups, mesh.groups);

  const MeshData edited = parse(replaced(text, "fixed\n1, 2, 3, 4", "fixed\n1, 12"));
  EXPECT_EQ(data_of(written(edited), "NSET=fixed"), "1, 12\n");
}

TEST_F(AbaqusDeck, ElementsKeepTheirNumbers) {
  const MeshData mesh = parse(replaced(bar, "\n11, 5, 9", "\n700, 5, 9") + bar_skin +
                              "*ELEMENT, TYPE=MASS\n900, 1\n*SURFACE, NAME=A\n700, S3\n1, S1\n");
  EXPECT_THAT(mesh.triangles.numbers, ElementsAre(13, 14, 0));
  EXPECT_EQ(mesh.provenance.highest_element_number, 900);
  const std::string text = written(mesh);
  EXPECT_THAT(text, AllOf(HasSubstr("\n700, 5, 9, 10, 12\n"), HasSubstr("\n14, 9, 12, 11\n")));
  EXPECT_EQ(data_of(text, "NAME=A"), "700, S3\n1, S1\n");

  const MeshData twice = parse("*PART, NAME=P\n" + bar +
                               "*END PART\n*INSTANCE, NAME=A, PART=P\n*INSTANCE, NAME=B, PART=P\n");
  EXPECT_EQ(twice.cells.numbers.at(12), 13);
}

TEST_F(AbaqusDeck, InsertedVerticesAreRecordedInComments) {
  MeshData mesh = parse(bar);
  const std::string plain = written(mesh);
  mesh.inserted_vertices = {4, 7};
  EXPECT_EQ(replaced(written(mesh), "** tetrefine inserted, 5, 8\n", ""), plain);
  EXPECT_EQ(read(folder_ / "out.inp"), mesh);
}

TEST_F(AbaqusDeck, OnlyADeckThatTheMeshHoldsWholeIsReplaced) {
  for (const std::string& deck :
       {bar + "*MATERIAL, NAME=STEEL\n", bar + "*ELEMENT, TYPE=MASS\n13, 1\n",
        bar + "*NSET, NSET=NONE\n", bar + "*NODE\n13, 0, 0, 9, 0, 0, 1\n",
        bar + "*ELEMENT, TYPE=B31\n13, 1, 2, 3\n", "*PART, NAME=P\n" + bar + "*END PART\n",
        bar + bar_skin + "*ELEMENT, TYPE=M3D3\n15, 9, 10, 12\n",
        bar + bar_skin + "*SURFACE, NAME=A\n13, SPOS\nSKIN, INTERIOR\n",
        bar + "*SURFACE, NAME=A, TRIM=NO\n1, S1\n", bar + "*SURFACE, NAME=A, TYPE=NODE\n1, .5\n",
        bar + "*SURFACE, NAME=A, COMBINE=UNION\nB, C\n", bar + "*NSET, NSET=A, UNSORTED\n2, 1, 2\n",
        bar + "*ELSET, ELSET=_A, INTERNAL\n1\n*SURFACE, NAME=A\n_A, S1\n"}) {
    const MeshData mesh = parse(deck);
    EXPECT_THAT(failure_of([&] { return written(mesh, "in.inp"); }),
                HasSubstr("cannot be replaced"))
        << deck;
    EXPECT_EQ(contents(folder_ / "in.inp"), deck);
  }

  const MeshData mesh = parse("A bar\n*Heading\n in mm, steel\n** from a drawing\n" + bar);
  const std::string text = written(mesh, "in.inp");
  EXPECT_THAT(text, testing::StartsWith("*HEADING\nA bar\nin mm, steel\n** from a drawing\n*NODE"));
  EXPECT_EQ(written(read(folder_ / "in.inp"), "in.inp"), text);
}

TEST_F(AbaqusDeck, ATransformWithoutItsSetStopsOnlyAChangedMesh) {
  const std::string deck = bar + "*TRANSFORM\n0, 1, 0, 0, 0, 1\n";
  MeshData mesh = read(save("in.inp", deck));
  EXPECT_EQ(written(mesh), deck);
  mesh.inserted_vertices = {0};
  EXPECT_THAT(failure_of([&] { return written(mesh); }),
              HasSubstr("line 27: it needs the parameter NSET"));
}

TEST_F(AbaqusDeck, OpensAFileOfVersion1) {
  const MeshData mesh = read(fs::path(__FILE__).parent_path() / "version_1/octahedron.inp");
  EXPECT_EQ(mesh.vertices.at(3), (Point{-1.2345678901234567e-5, -1, 0}));
  EXPECT_THAT(mesh.groups,
              testing::IsSupersetOf({Group{3, 1, "Grès 1.5"}, Group{3, 2, "type:C3D4H"},
                                     Group{2, 1, "elset:Skin"}, Group{2, 2, "A"}, Group{2, 4, "B"},
                                     Group{2, 3, "B (back)"}, Group{2, 5, "nset:Face"},
                                     Group{1, 1, "Edge"}, Group{0, 1, "Poles"}}));
  EXPECT_EQ(mesh.groups.size(), 10U);
  EXPECT_EQ(mesh.point_fields.at(0).name, "nset:All");
  EXPECT_THAT(warnings_, IsEmpty());
}

}  // namespace
}  // namespace tetrefine::io
