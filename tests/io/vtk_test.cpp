#include <cmath>
#include <numeric>
#include <tuple>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

/// Two cells, with every kind of element, tag and field.
MeshData rich_mesh() {
  return {
      .vertices = {{0.1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 5712000.000001}},
      .point_fields = {{"a \"b\" <&> 'é' 50% &amp;", 1, Field::Reals{1, 2, 3, 4, 1e-300}},
                       {"ids", 1, Field::Integers{-1, 0, 1, 2, (1LL << 60) + 1}}},
      .cells = {.nodes = {0, 1, 2, 3, 1, 2, 3, 4},
                .tags = {0, 1},
                .fields = {{"flow", 2, Field::Reals{1, 2, 3, 4}},
                           {"parent", 1, Field::Integers{7, 8}}}},
      .triangles = {.nodes = {2, 3, 4},
                    .tags = {2},
                    .fields = {{"flow", 2, Field::Reals{5, 6}}, {"gap", 1, Field::Reals{0.25}}}},
      .lines = {.nodes = {3, 4}},
      .points = {.nodes = {0}, .tags = {3}},
      .tags = {{{1, 2}, 3}, {{1}, 4}, {{5, 6}, 0}, {{}, 9}},
      .groups = {{3, 1, " röck \"A\" <&> "}, {2, 5, "top"}, {2, 77, ""}}};
}

/// Two cells and a face in a legacy text file, ready for cell arrays.
const std::string legacy_text =
    "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET UNSTRUCTURED_GRID\n"
    "POINTS 5 float\n0 0 0 1 0 0 0 1 0 0 0 1 1 1 1\n"
    "CELLS 3 14\n4 0 1 2 3\n3 0 1 2\n4 1 2 3 4\nCELL_TYPES 3\n10 5 10\nCELL_DATA 3\n";

std::string scalars(const std::string& name_and_type, const std::string& values) {
  return "SCALARS " + name_and_type + "\nLOOKUP_TABLE default\n" + values + '\n';
}

std::vector<std::string> names_of(const std::vector<Field>& fields) {
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const Field& field : fields) names.push_back(field.name);
  return names;
}

class VtkFormats : public FileTest, public testing::WithParamInterface<const char*> {
 protected:
  fs::path write(const MeshData& mesh, const std::string& stem = "mesh") {
    fs::path path = folder_ / (stem + '.' + GetParam());
    write_mesh(path, mesh, {.on_warning = gather()});
    return path;
  }
  MeshData reload(const MeshData& mesh) { return without_numbers(read(write(mesh))); }
};

INSTANTIATE_TEST_SUITE_P(Both, VtkFormats, testing::Values("vtu", "VTK"),
                         [](const auto& test) { return test.param; });

TEST_P(VtkFormats, ARoundTripLosesNothing) {
  EXPECT_TRUE(reload(rich_mesh()) == rich_mesh());
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_P(VtkFormats, TextKeepsEveryBit) {
  MeshData mesh = rich_mesh();
  mesh.triangles.fields.pop_back();
  mesh.vertices[1] = {0.1 + 0.2, -1.0 / 3, 4.9e-324};
  const fs::path path = folder_ / (std::string("text.") + GetParam());
  write_mesh(path, mesh, {.ascii = true, .on_warning = gather()});
  EXPECT_THAT(contents(path), HasSubstr("\n0.30000000000000004 -0.3333333333333333 5e-324\n"));
  EXPECT_TRUE(without_numbers(read(path)) == mesh);
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_P(VtkFormats, ValuesThatTextWouldLoseAreWrittenInBinary) {
  MeshData mesh = rich_mesh();
  mesh.point_fields[0] = {"u", 1, Field::Reals{0, 1, 2, 3, -HUGE_VAL}};
  const fs::path path = folder_ / (std::string("text.") + GetParam());
  write_mesh(path, mesh, {.ascii = true, .on_warning = gather()});
  EXPECT_TRUE(without_numbers(read(path)) == mesh);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("written in binary: \"u\"")));
}

TEST_P(VtkFormats, SecondOrderSurvives) {
  MeshData mesh{.vertices = std::vector<Point>(10),
                .cells = {.nodes = std::vector<Index>(10)},
                .triangles = {.nodes = {0, 1, 2, 4, 5, 6}},
                .lines = {.nodes = {0, 1, 4}},
                .order = 2};
  std::iota(mesh.cells.nodes.begin(), mesh.cells.nodes.end(), 0);
  EXPECT_TRUE(reload(mesh) == mesh);
  EXPECT_EQ(read(write(mesh), {.linear = true}).vertices.size(), 4u);
}

TEST_P(VtkFormats, BytesDependOnTheMeshAlone) {
  EXPECT_EQ(contents(write(rich_mesh(), "a")), contents(write(rich_mesh(), "other name")));
}

TEST_P(VtkFormats, ExtraArraysAppearOnlyWhereNeeded) {
  MeshData mesh = rich_mesh();
  EXPECT_THAT(contents(write(mesh)), HasSubstr("tetrefine:tag"));
  mesh.tags[1].groups = {2};
  EXPECT_THAT(contents(write(mesh)), Not(HasSubstr("tetrefine:tag")));
  EXPECT_TRUE(reload(mesh) == mesh);

  const MeshData plain{
      .vertices = mesh.vertices, .cells = {mesh.cells.nodes, {0, 0}}, .tags = {{{-4}}}};
  EXPECT_THAT(contents(write(plain)), Not(HasSubstr("tetrefine:")));
  EXPECT_TRUE(reload(plain) == plain);
}

TEST_P(VtkFormats, OtherProgramsSeeMissingValuesFilled) {
  const std::string name = write(rich_mesh()).filename();
  const MeshData seen =
      read(save(name, replaced(contents(folder_ / name), ":annotations", ":hidden_away")));
  EXPECT_THAT(seen.lines.fields, testing::Contains(Field{"flow", 2, Field::Reals{3, 4}}));
  EXPECT_THAT(seen.points.fields, testing::Contains(Field{"parent", 1, Field::Integers{7}}));
  EXPECT_TRUE(std::isnan(std::get<Field::Reals>(seen.cells.fields.at(2).values)[0]));
  EXPECT_EQ(tag_of(seen, 2, 0), Tag{{5}});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("left out the field data")));
}

TEST_P(VtkFormats, ClashingNamesAreReportedAndNodesCountFromZero) {
  MeshData mesh = rich_mesh();
  mesh.cells.fields[1].name = "region";
  mesh.vertex_numbers = {7, 100, 3, 42, 5};
  EXPECT_THAT(names_of(reload(mesh).cells.fields), ElementsAre("flow", "region_2"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("\"region_2\"")));
  EXPECT_EQ(NodeNumbers(write(mesh), mesh).of(1), 1);
}

TEST_P(VtkFormats, InconsistentArraysAreRefused) {
  MeshData mesh = rich_mesh();
  mesh.cells.fields[0].width = 3;
  EXPECT_THAT(failure_of([&] { return write(mesh); }), HasSubstr("the field \"flow\""));
  EXPECT_TRUE(fs::is_empty(folder_));
}

TEST_P(VtkFormats, ACutFileIsRefusedQuietly) {
  const fs::path path = write(rich_mesh());
  const std::string bytes = contents(path);
  testing::internal::CaptureStderr();
  for (std::size_t size = 0; size + 40 < bytes.size(); size += 13) {
    // A legacy file may end after any whole section.
    const bool ends_a_section = path.extension() != ".vtu" && size > bytes.find("FIELD") - 2 &&
                                (bytes[size] == '\n' || bytes[size - 1] == '\n');
    if (ends_a_section) continue;
    save(path.filename(), bytes.substr(0, size));
    EXPECT_THAT(read_failure(path), HasSubstr(path.string())) << size;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

using Vtk = FileTest;

TEST_F(Vtk, GapsSurviveXmlText) {
  write_mesh(folder_ / "a.vtu", rich_mesh(), {.ascii = true});
  EXPECT_THAT(contents(folder_ / "a.vtu"), HasSubstr("nan nan 0.25"));
  EXPECT_TRUE(without_numbers(read(folder_ / "a.vtu")) == rich_mesh());
}

TEST_F(Vtk, LongArraysSurviveWithAndWithoutCompression) {
  MeshData mesh = rich_mesh();
  constexpr Index count = Index{1} << 19;  // whole blocks, and more than one batch of them
  mesh.point_fields.clear();
  mesh.cells.fields.clear();
  mesh.triangles.fields.clear();
  for (Index i = 5; i < count; ++i) mesh.vertices.push_back({0.25 * i, 1, 2});
  for (Index i = 2; i < 100'000; ++i) {
    mesh.cells.nodes.insert(mesh.cells.nodes.end(), {i, i + 1, i + 2, i + 3});
    mesh.cells.tags.push_back(i % 2);
  }
  write_mesh(folder_ / "raw.vtu", mesh);
  write_mesh(folder_ / "zlib.vtu", mesh, {.compress = true});
  EXPECT_TRUE(without_numbers(read(folder_ / "raw.vtu")) == mesh);
  EXPECT_TRUE(without_numbers(read(folder_ / "zlib.vtu")) == mesh);
  EXPECT_LT(fs::file_size(folder_ / "zlib.vtu"), fs::file_size(folder_ / "raw.vtu") / 2);
}

TEST_F(Vtk, EveryArrayOfALegacyFileIsRead) {
  const MeshData mesh = read(
      save("a.vtk", legacy_text + scalars("a float", "1 2 3") + scalars("b%20c bit", "1 0 1") +
                        "VECTORS u double\n1 1 1 2 2 2 3 3 3\nVECTORS v double\n1 1 1 2 2 2 3 3 3\n"
                        "FIELD more 2\nf 1 3 short\n4 5 6\ns 1 3 string\nx\ny\nz\n"));
  EXPECT_THAT(names_of(mesh.cells.fields), ElementsAre("a", "b c", "u", "v", "f"));
  EXPECT_EQ(mesh.cells.fields[1], (Field{"b c", 1, Field::Integers{1, 1}}));
  EXPECT_EQ(mesh.triangles.fields.at(4), (Field{"f", 1, Field::Integers{5}}));
  EXPECT_THAT(mesh.cells.numbers, ElementsAre(0, 2));
  EXPECT_EQ(mesh.coordinate_epsilon, 0x1p-23);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("left out the array \"s\"")));
}

TEST_F(Vtk, LegacyCellsMayComeWithOffsets) {
  const std::string text =
      replaced(replaced(legacy_text, "3.0", "5.1"), "3 14\n4 0 1 2 3\n3 0 1 2\n4 1 2 3 4",
               "4 11\nOFFSETS vtktypeint64\n0 4 7 11\nCONNECTIVITY int\n0 1 2 3 0 1 2 1 2 3 4");
  EXPECT_TRUE(read(save("a.vtk", text)) == read(save("b.vtk", legacy_text)));
  EXPECT_THAT(read_failure(save("a.vtk", replaced(text, "0 4 7", "0 4 3"))),
              HasSubstr("cell 1 has offsets that are out of range"));
}

TEST_F(Vtk, BitsAndColoursAreTheSameInTextAndBinary) {
  const std::string text =
      "SCALARS b bit\nLOOKUP_TABLE default\n1 0 0\nCOLOR_SCALARS c 1\n1 0 .5\n";
  write_mesh(folder_ / "a.vtk", read(save("b.vtk", legacy_text)));
  const std::string binary =  // the face has become the last cell
      "FIELD f 1\ns 1 3 string\n\xC1x\xC0\xC2yz\nSCALARS b bit\nLOOKUP_TABLE default\n\x80\n"
      "COLOR_SCALARS c 1\n\xFF\x80\x01\n";
  for (const std::string& bytes : {legacy_text + text, contents(folder_ / "a.vtk") + binary}) {
    EXPECT_THAT(read(save("b.vtk", bytes)).cells.fields,
                ElementsAre(Field{"b", 1, Field::Integers{1, 0}},
                            Field{"c", 1, Field::Integers{255, 128}}));
  }
}

TEST_F(Vtk, WhatMeshioWritesIsRead) {
  const std::string text =
      legacy_text +
      "FIELD FieldData 6\na 1 3 vtktypeint8\n-1 0 1\nb 1 3 vtktypeuint8\n2 0 255\n"
      "c 1 3 vtktypeint16\n3 0 -300\nd 1 3 vtktypeuint16\n4 0 60000\n"
      "e 1 3 vtktypeint32\n5 0 -70000\nmetadata_f 1 3 vtktypeuint32\n6 0 7\n";
  const std::vector<Field> fields = read(save("a.vtk", text)).cells.fields;
  ASSERT_THAT(names_of(fields), ElementsAre("a", "b", "c", "d", "e", "metadata_f"));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    EXPECT_EQ(fields[i].stored_as, static_cast<StoredType>(i));
  }
  EXPECT_EQ(fields[4], (Field{"e", 1, Field::Integers{5, -70000}}));
}

TEST_F(Vtk, ValuesThatAreNotFiniteAreReadFromLegacyText) {
  const MeshData mesh = read(save("a.vtk", legacy_text + scalars("a double", "-inf -nan -2.5") +
                                               scalars("b float", "+1 NaN Infinity")));
  EXPECT_THAT(mesh.cells.fields, ElementsAre(Field{"a", 1, Field::Reals{-HUGE_VAL, -2.5}},
                                             Field{"b", 1, Field::Reals{1, HUGE_VAL}}));
  ASSERT_EQ(mesh.triangles.fields.size(), 2U);
  for (const Field& field : mesh.triangles.fields) {
    EXPECT_TRUE(std::isnan(std::get<Field::Reals>(field.values).at(0)));
  }
}

TEST_F(Vtk, NothingStandsBeforeTheCellsOfALegacyFile) {
  write_mesh(folder_ / "a.vtk", rich_mesh());
  const std::string bytes = contents(folder_ / "a.vtk");
  EXPECT_THAT(bytes, HasSubstr("UNSTRUCTURED_GRID\nPOINTS"));
  EXPECT_GT(bytes.find("FIELD"), bytes.find("CELL_TYPES"));
}

TEST_F(Vtk, RegionsKeepTheirType) {
  for (const std::string type : {"unsigned_char", "long", "float"}) {
    const std::string regions = scalars("region " + type, "1 2 3");
    const MeshData mesh = read(save("a.vtk", legacy_text + regions));
    write_mesh(folder_ / "b.vtk", mesh, {.ascii = true});
    EXPECT_THAT(contents(folder_ / "b.vtk"), HasSubstr("region 1 3 " + type + "\n1 3 2\n"));
  }
}

TEST_F(Vtk, MarkedIdsAreMarkedAgain) {
  const MeshData mesh = read(save("a.vtk", legacy_text + "GLOBAL_IDS key vtkIdType\n7 8 9\n"));
  EXPECT_EQ(mesh.cells.fields.at(0).kind, FieldKind::ids);
  write_mesh(folder_ / "a.vtu", mesh, {.ascii = true});
  const std::string text = contents(folder_ / "a.vtu");
  EXPECT_THAT(text, HasSubstr("<CellData GlobalIds=\"key\">"));
  for (const char* type : {"\"Int64", "\"UInt64", "\"Float64"}) {
    const std::string marked = replaced(replaced(text, ":annotations", ":hidden"), "\"Int64", type);
    const Field key = read(save("b.vtu", marked)).cells.fields.at(0);
    EXPECT_EQ(key, (Field{"key", 1, Field::Integers{7, 9}}));
    EXPECT_EQ(key.kind, FieldKind::ids);
  }
}

TEST_F(Vtk, AFileIsNotReplacedByAMeshThatLacksAPart) {
  const std::pair<std::string, const char*> files[] = {
      {legacy_text + "FIELD f 1\ns 1 3 string\nx\ny\nz\n", "the array \"s\""},
      {legacy_text + "FIELD f 1\nu 1 3 int\n1 2 3\nMETADATA\nCOMPONENT_NAMES\nx\n\n",
       "the component names"},
      {legacy_text + "SCALARS u int\nLOOKUP_TABLE t\n1 2 3\nLOOKUP_TABLE t 1\n0 0 0 1\n",
       "the colour table"},
      {replaced(legacy_text, "POINTS", "FIELD f 1 TimeValue 1 1 double 2 POINTS"), "TimeValue"},
      {legacy_text + scalars("u int", "1 2 3") + scalars("u int", "4 5 6"), "two arrays named"},
      {legacy_text + scalars("vtkGhostLevels unsigned_char", "0 0 2"), "1 ghost cell"},
      {legacy_text + scalars("vtkGhostType unsigned_char", "0 0 32"), "1 ghost cell"}};
  for (const auto& [text, part] : files) {
    const fs::path path = save("a.vtk", text);
    EXPECT_THAT(failure_of([&] { write_mesh(path, read(path)); }),
                AllOf(HasSubstr("cannot be replaced"), HasSubstr(part)));
  }
  const fs::path whole = save("a.vtk", legacy_text + scalars("u int", "1 2 3"));
  EXPECT_NO_THROW(write_mesh(whole, read(whole)));
}

TEST_F(Vtk, HugeUnsignedValuesAreReported) {
  read(save("a.vtk", legacy_text + scalars("id vtktypeuint64", "1 2 18446744073709551615")));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("become negative")));
}

TEST_F(Vtk, RegionsComeFromTheFirstFitArray) {
  const MeshData mesh = read(save("a.vtk", legacy_text + scalars("attribute int", "9 9 9") +
                                               scalars("mat_id double", "1 2 3") +
                                               scalars("MaterialIDs float", "1.5 2 3")));
  EXPECT_EQ(tag_of(mesh, 3, 1), Tag{{3}});
  EXPECT_EQ(tag_of(mesh, 2, 0), Tag{{2}});
  EXPECT_THAT(names_of(mesh.cells.fields), ElementsAre("attribute", "mat_id", "MaterialIDs"));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("\"MaterialIDs\" gives no regions")));
}

TEST_F(Vtk, ATriangleListedTwiceIsStoredOnce) {
  std::string text = replaced(legacy_text, "4 1 2 3 4", "3 2 1 0");
  text = replaced(replaced(text, "3 14", "3 13"), "10 5 10", "10 5 5");
  const MeshData mesh =
      read(save("a.vtk", text + scalars("region int", "1 8 7") + scalars("u int", "1 2 3")));
  EXPECT_THAT(mesh.triangles.nodes, ElementsAre(0, 1, 2));
  EXPECT_EQ(tag_of(mesh, 2, 0), (Tag{{7, 8}}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("listed twice differ in \"u\"")));
}

TEST_F(Vtk, ALegacyIndexBeyond32BitsIsNamed) {
  const fs::path path = save("a.vtk", replaced(legacy_text, "4 1 2 3 4", "4 1 2 3 4294967303"));
  EXPECT_THAT(read_failure(path), HasSubstr("cell 2 uses node 4294967303, which does not"));
}

TEST_F(Vtk, FaultsAreNamed) {
  const std::tuple<const char*, const char*, const char*> faults[] = {
      {"4 1 2 3 4", "4 1 2 3 5", "cell 2 uses node 5"},
      {"4 1 2 3 4", "4 1 2 3 -1", "cell 2 uses node -1"},
      {"10 5 10", "10 10 10", "cell 1 has 3 nodes"},
      {"10 5 10", "10 5 7", "1 polygon, and only tetrahedra can be refined; the option tets_only"},
      {"UNSTRUCTURED_GRID", "POLYDATA", "line 4: the data set is \"POLYDATA\""},
      {"CELLS 3 14", "CELLS 3 11", "CELLS announces 11 values, but its cells have 14"},
      {"4 1 2 3 4", "400000000 1 2 3 4", "announces 400000000 nodes but has only"},
      {"CELL_DATA 3", "CELL_DATA 3 FIELD f 1 a 1 2 int 1 2", "\"a\" has 2 rows, not 3"},
      {"CELL_TYPES 3", "CELL_TYPES 2", "2 cell types for 3 cells"},
      {"POINTS 5", "POINTS 6", "line 7: the file is cut short or damaged: expected a value"},
      {"POINTS 5", "POINTS 2000000000", "announces 6000000000 values but has only"},
      {"5 float", "5 string", "expected a type such as double, found \"string\""},
      {"CELL_DATA 3", "CELL_DATA 2", "announces 2 rows, not 3"},
      {"CELLS 3", "METADATA\nINFORMATION 2000000000\n\nCELLS 3", "expected NAME, found"},
      {"POINTS", "FIELD f 1 a 1 1 vtktypeint7 1 POINTS", "expected a type such as double"},
      {"POINTS", "FIELD f 1 a 1 1 short 32768 POINTS", "of the type short, found \"32768\""},
      {"POINTS", "FIELD f 1 a 1 1 float 1e39 POINTS", "of the type float, found \"1e39\""},
      {"POINTS", "FIELD f 1 a 1 1 double 1e999 POINTS", "of the type double, found \"1e999\""},
      {"10 5 10", "10 42 10", "1 polyhedron, and only tetrahedra"},
      {"10 5 10", "10 5 266", "cell 2 has the unknown type 266"},
      {"CELL_DATA 3", "CELL_DATA 3 FIELD f 2000000000", "arrays, and the limit is 16384"},
      {"CELL_DATA 3", "CELL_DATA 3 FIELD f 1 a 0 3 int", "0 components, not 1 to"},
  };
  for (const auto& [from, to, message] : faults) {
    const std::string text = replaced(legacy_text, from, to) + scalars("u int", "1 2 3");
    EXPECT_THAT(read_failure(save("a.vtk", text)), HasSubstr(message));
  }
}

}  // namespace
}  // namespace tetrefine::io
