// Exodus II, CGNS, XDMF and SU2, and CalculiX's results. tests/consumers gives them to solvers.

#include <cmath>
#include <map>
#include <set>

#include <unistd.h>

#include "file_test.hpp"
#include "written_variants.hpp"

namespace tetrefine::io {
namespace {

using testing::Contains;
using testing::UnorderedElementsAre;

bool is_built(std::string_view extension) {
  return extension == ".exo"    ? TETREFINE_HAS_EXODUS
         : extension == ".cgns" ? TETREFINE_HAS_CGNS
         : extension == ".xdmf" ? TETREFINE_HAS_XDMF
                                : true;
}

/// For each dimension, number and name, the sorted nodes of each member.
using Memberships = std::map<std::tuple<int, int, std::string>, std::set<std::set<Index>>>;

Memberships memberships_of(const MeshData& mesh) {
  Memberships found;
  const auto add = [&](const Elements& elements, int dimension, std::size_t width) {
    for (std::size_t i = 0; i < elements.tags.size(); ++i) {
      for (const int number : mesh.tags[elements.tags[i]].groups) {
        std::string name;
        for (const Group& group : mesh.groups) {
          if (group.dimension == dimension && group.number == number) name = group.name;
        }
        const Index* nodes = &elements.nodes[i * width];
        found[{dimension, number, name}].emplace(nodes, nodes + width);
      }
    }
  };
  for (int d = 0; d <= 3; ++d) add(mesh.elements(d), d, mesh.nodes_per_element(d));
  for (const OtherCells& cells : mesh.others)
    add(cells.elements, cells.dimension(), cells.nodes_per_cell);
  return found;
}

class SolverFormat : public FileTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (is_built(GetParam())) return;
    EXPECT_THAT(read_failure(path_), HasSubstr("this build has no"));
    GTEST_SKIP() << "this build lacks the format";
  }

  MeshData round_trip(const MeshData& mesh) {
    write_mesh(path_, mesh, {.on_warning = gather()});
    return read(path_);
  }

  const fs::path path_ = folder_ / ("a" + GetParam());
};

INSTANTIATE_TEST_SUITE_P(Each, SolverFormat, testing::Values(".exo", ".cgns", ".xdmf"),
                         [](const auto& test) { return test.param.substr(1); });

TEST_P(SolverFormat, KeepsGroupsFieldsAndNotes) {
  for (const int order : {1, 2}) {
    MeshData mesh = sample_mesh(order);
    mesh.tags[0].groups = {2};
    mesh.groups.push_back(
        {3, 2, "<a & \"b\"/c>, with a name that no line of eighty bytes can hold é"});
    Field::Reals values(mesh.vertices.size() * 6, 0);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = 0.1 * static_cast<double>(i);
    mesh.point_fields.push_back({"stress", 6, values});
    mesh.cells = {.nodes = mesh.cells.nodes,
                  .tags = {1, 0},
                  .fields = {{"mass", 2, Field::Reals{1, 2, 3, 4}, FieldKind::extensive},
                             {"id", 1, Field::Integers{(1LL << 60) + 1, 7}}}};
    mesh.inserted_vertices = {1, 4};
    mesh.periods = {{.shift = {0, 0, 0.1}}};

    const MeshData back = round_trip(mesh);
    EXPECT_EQ(back.vertices, mesh.vertices);
    EXPECT_EQ(back.cells.nodes, mesh.cells.nodes);
    EXPECT_EQ(memberships_of(back), memberships_of(mesh));
    EXPECT_EQ(back.point_fields, mesh.point_fields);
    EXPECT_EQ(back.point_fields.back().time, std::nullopt);
    ASSERT_EQ(back.cells.fields, mesh.cells.fields);
    EXPECT_EQ(back.cells.fields[0].kind, FieldKind::extensive);
    EXPECT_EQ(back.inserted_vertices, mesh.inserted_vertices);
    EXPECT_EQ(back.periods, mesh.periods);
    EXPECT_THAT(back.provenance.left_out, IsEmpty());
  }
}

TEST_P(SolverFormat, KeepsCellsOutOfGroupsAndTheTypesOfConditions) {
  MeshData mesh = sample_mesh(1);
  mesh.tags[0].groups = {};
  const std::string condition = "bc:top/BCWall";
  mesh.groups.push_back({0, 99, condition});
  const MeshData back = round_trip(mesh);
  EXPECT_EQ(memberships_of(back), memberships_of(mesh));
  EXPECT_THAT(back.groups, Contains(testing::Field(&Group::name, condition)));
}

TEST_P(SolverFormat, KeepsOtherCellsAndTellsWhatItLoses) {
  const MeshData mesh = hybrid_mesh(), back = round_trip(mesh);
  Memberships expected = memberships_of(mesh);
  if (GetParam() == ".cgns") {
    EXPECT_THAT(warnings_, Contains(HasSubstr("in a lower group too")));
    expected.erase({3, 2, ""});
    expected.erase({3, 8, ""});
  }
  EXPECT_EQ(memberships_of(back), expected);
  ASSERT_EQ(back.others.size(), 3U);
  for (const int i : {1, 2})
    EXPECT_EQ(back.others[i].elements.nodes, mesh.others[i].elements.nodes);
  EXPECT_EQ(back.others[1].elements.fields, mesh.others[1].elements.fields);
  EXPECT_THAT(warnings_, Contains(HasSubstr("\"flux\"")));
}

TEST_P(SolverFormat, GivesTheSameBytesAndLeavesNothingElse) {
  const auto all_bytes = [&] {
    write_mesh(path_, hybrid_mesh());
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::directory_iterator(folder_)) files[entry] = contents(entry);
    return files;
  };
  const auto first = all_bytes();
  EXPECT_EQ(first.size(), files_of(path_, Access::read).size());
  ::sleep(1);  // the libraries can record the time
  EXPECT_TRUE(all_bytes() == first);
}

TEST_P(SolverFormat, DamageGivesAMessageAndNoNoise) {
  const MeshData whole = round_trip(hybrid_mesh());
  testing::internal::CaptureStderr();
  testing::internal::CaptureStdout();
  for (const fs::path& file : files_of(path_, Access::read)) {
    const std::string name = file.filename(), bytes = contents(file);
    for (std::size_t at = 0; at < bytes.size(); at += bytes.size() / 12 + 1) {
      save(name, bytes.substr(0, at));
      if (read_failure(path_).empty()) {
        EXPECT_EQ(read(path_), whole) << name << " cut at " << at;
      }
      save(name, std::string(bytes).replace(at, 8, 8, '\xFF'));
      EXPECT_THAT(read_failure(path_), testing::AnyOf("", HasSubstr(folder_.string())));
    }
    save(name, bytes);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

using SolverFiles = FileTest;

TEST_F(SolverFiles, ExodusKeepsBothSidesOfAnInterfaceAndNodeSets) {
  if (!is_built(".exo")) GTEST_SKIP() << "this build lacks the format";
  MeshData mesh = sample_mesh(1);
  mesh.tags = {{{1}}, {{2}}, {{3, 4}}, {{9}}};
  mesh.triangles = {.nodes = {1, 2, 3, 0, 1, 3}, .tags = {2, 3}};
  mesh.lines = mesh.points = {};
  mesh.groups = {{2, 3, "up"}, {2, 4, "down (back)"}, {2, 9, "nset:held"}, {0, 77, "held"}};
  write_mesh(folder_ / "a.e", mesh);
  const MeshData back = read(folder_ / "a.e");
  EXPECT_EQ(memberships_of(back), memberships_of(mesh));
  EXPECT_THAT(back.groups, Contains(Group{0, 77, "held"}));
  EXPECT_THAT(std::span(back.triangles.nodes).first(3), ElementsAre(1, 2, 3));
}

TEST_F(SolverFiles, ExodusRefusesArraysThatDisagreeWithItsCounts) {
  if (!is_built(".exo")) GTEST_SKIP() << "this build lacks the format";
  MeshData mesh = sample_mesh(1);
  mesh.tags = {{{0x01020341}}, {{0x01020342}}, {{3}}};
  mesh.triangles = {.nodes = {1, 2, 3, 0, 1, 3}, .tags = {2, 2}};
  mesh.lines = mesh.points = {};
  mesh.groups = {};
  write_mesh(folder_ / "a.e", mesh);
  const std::string bytes = contents(folder_ / "a.e");
  // The header has an array's name after its length, and then its rank and its axes, in words.
  const auto last_axis = [&](const std::string& array) {
    const std::size_t rank =
        bytes.find(static_cast<char>(array.size()) + array) + 1 + (array.size() + 3) / 4 * 4;
    return rank + 4 * static_cast<std::size_t>(bytes.at(rank + 3));
  };
  const std::string axis_of_one = bytes.substr(last_axis("ss_status"), 4);
  for (const std::string array : {"coordz", "eb_prop1", "connect1", "side_ss1"}) {
    save("b.e", std::string(bytes).replace(last_axis(array), 4, axis_of_one));
    EXPECT_THAT(read_failure(folder_ / "b.e"), HasSubstr("the size of " + array));
  }
  save("b.e", std::string(bytes).replace(bytes.find("\1\2\3B"), 4, "\1\2\3A"));
  EXPECT_THAT(read_failure(folder_ / "b.e"), HasSubstr("two element blocks"));
  save("b.e", std::string(bytes).replace(bytes.find("vals_nod_var"), 4, "lost"));
  EXPECT_THAT(read_failure(folder_ / "b.e"), HasSubstr("cannot read the values of u"));
}

TEST_F(SolverFiles, ExodusValuesThatWereNeverWrittenAreNan) {
  if (!is_built(".exo")) GTEST_SKIP() << "this build lacks the format";
  MeshData mesh = sample_mesh(1);
  // netCDF's NC_FILL_DOUBLE.
  mesh.point_fields = {{"u", 1, Field::Reals{1, 2, 3, 4, 9.9692099683868690e+36}}};
  write_mesh(folder_ / "a.e", mesh);
  std::string warnings;
  const MeshData read = read_mesh(
      folder_ / "a.e", {.on_warning = [&](const std::string& text) { warnings += text; }});
  EXPECT_THAT(std::get<Field::Reals>(read.point_fields.at(0).values),
              ::testing::ElementsAre(1, 2, 3, 4, ::testing::IsNan()));
  EXPECT_THAT(warnings, HasSubstr("lacks 1 value of \"u\""));
}

TEST_F(SolverFiles, CgnsHoldsManyGroupsWhoseNamesStartAlike) {
  if (!is_built(".cgns")) GTEST_SKIP() << "this build lacks the format";
  // Enough for the table of a zone's children to span several of the file's blocks.
  MeshData mesh;
  for (Index i = 0; i < 200; ++i) {
    const double x = 2 * i;
    const int number = static_cast<int>(i) + 1;
    mesh.vertices.insert(mesh.vertices.end(), {{x, 0, 0}, {x + 1, 0, 0}, {x, 1, 0}, {x, 0, 1}});
    for (Index corner = 0; corner < 4; ++corner) mesh.cells.nodes.push_back(4 * i + corner);
    for (const Index corner : {0, 2, 1}) mesh.triangles.nodes.push_back(4 * i + corner);
    mesh.cells.tags.push_back(i);
    mesh.triangles.tags.push_back(i);
    mesh.tags.push_back({{number}});
    for (const int dimension : {2, 3}) {
      mesh.groups.push_back(
          {dimension, number, "Körner/the same for over 32 bytes, " + std::to_string(number)});
    }
  }
  write_mesh(folder_ / "a.cgns", mesh, {.on_warning = gather()});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("as \"K__rner_the same for over 32 b_2\"")));
  const MeshData back = read(folder_ / "a.cgns");
  EXPECT_EQ(back.vertices, mesh.vertices);
  EXPECT_EQ(memberships_of(back), memberships_of(mesh));
}

TEST_F(SolverFiles, XdmfKeepsIntegersThatRealsWouldRound) {
  if (!is_built(".xdmf")) GTEST_SKIP() << "this build lacks the format";
  const auto with_ids = [&](const std::string& first) {
    return save("a.xdmf", R"x(<Xdmf><Domain><Grid><Topology TopologyType="Mixed">
      <DataItem Dimensions="12">8 4 5 6 0 1 2 6 0 1 2 3</DataItem></Topology><Geometry>
      <DataItem Dimensions="7 3">0 0 0 1 0 0 0 1 0 0 0 1 0 0 -1 1 0 -1 0 1 -1</DataItem></Geometry>
      <Attribute Name="n"><DataItem NumberType="Int" Dimensions="7">
        -9007199254740993 0 0 0 0 0 9223372036854775807</DataItem></Attribute>
      <Attribute Name="c" Center="Cell"><DataItem NumberType="UInt" Dimensions="2">)x" +
                              first + R"x(
        1152921504606846978</DataItem></Attribute></Grid>
      <Grid><xi:include xpointer="xpointer(//Grid[1]/Geometry)"/>
      <Topology TopologyType="Triangle"><DataItem Dimensions="1 3">0 1 3</DataItem></Topology>
      <Attribute Center="Cell"><DataItem Dimensions="1">5</DataItem></Attribute></Grid>
      </Domain></Xdmf>)x");
  };
  using Integers = Field::Integers;
  const MeshData mesh = read(with_ids("1152921504606846977"));
  EXPECT_THAT(mesh.point_fields,
              ElementsAre(Field{"n", 1, Integers{-(1LL << 53) - 1, 0, 0, 0, 0, 0, INT64_MAX}}));
  EXPECT_THAT(mesh.others.at(0).elements.fields,
              ElementsAre(Field{"c", 1, Integers{(1LL << 60) + 1}}));
  EXPECT_THAT(mesh.cells.fields, ElementsAre(Field{"c", 1, Integers{(1LL << 60) + 2}}));
  EXPECT_THAT(mesh.triangles.fields, IsEmpty());
  EXPECT_THAT(read_failure(with_ids("9223372036854775808")),
              HasSubstr("\"9223372036854775808\", which is no signed integer of 64 bits"));
}

TEST_F(SolverFiles, XdmfTakesTagsByTheirCornersAndTheLastStep) {
  if (!is_built(".xdmf")) GTEST_SKIP() << "this build lacks the format";
  const std::string shared = R"x(<xi:include xpointer="xpointer(/Xdmf/Domain/Grid[1]/*)"/>)x";
  const auto step = [&](const std::string& value) {
    return "<Grid>" + shared + "<Time Value='" + value + "'/><Attribute Name='u' Center='Node'>" +
           "<DataItem Dimensions='5 1'>0 0 0 0 " + value + "</DataItem></Attribute></Grid>";
  };
  const MeshData mesh = read(save("a.xdmf", R"(<Xdmf><Domain><Grid Name="mesh">
    <Topology TopologyType="Tetrahedron"><DataItem Dimensions="2 4">0 1 2 3 1 2 3 4</DataItem></Topology>
    <Geometry><DataItem Dimensions="5 3">0 0 0 1 0 0 0 1 0 0 0 1 1 1 1</DataItem></Geometry></Grid>
    <Grid>)" + shared + R"(
    <Topology TopologyType="Tetrahedron"><DataItem Dimensions="1 4">4 3 2 1</DataItem></Topology>
    <Attribute Name="m" Center="Cell"><DataItem Dimensions="1 1">7</DataItem></Attribute></Grid>
    <Grid GridType="Collection" CollectionType="Temporal">)" +
                                                step("1") + step("2") + "</Grid></Domain></Xdmf>"));
  EXPECT_THAT(mesh.cells.nodes, ElementsAre(0, 1, 2, 3, 1, 2, 3, 4));
  EXPECT_EQ(memberships_of(mesh), (Memberships{{{3, 7, ""}, {{1, 2, 3, 4}}}}));
  EXPECT_THAT(mesh.point_fields, ElementsAre(Field{"u", 1, Field::Reals{0, 0, 0, 0, 2}}));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("all but the last of 2 time steps")));
}

TEST_F(SolverFiles, XdmfKeepsTheNamesOfItsGrids) {
  if (!is_built(".xdmf")) GTEST_SKIP() << "this build lacks the format";
  const auto tags = [](const std::string& name, const std::string& values) {
    return "<Grid Name='" + name + R"x('><a:include xpointer="xpointer(//Grid[1]/Geometry)"/>
      <Topology TopologyType="Triangle"><DataItem Dimensions="2 3">0 2 1 0 1 3</DataItem></Topology>
      <Attribute Name="f" Center="Cell"><DataItem Dimensions="2 1">)x" +
           values + "</DataItem></Attribute></Grid>";
  };
  const MeshData mesh =
      read(save("a.xdmf", R"(<Xdmf><Domain><Grid Name="part">
    <Topology TopologyType="Tetrahedron"><DataItem Dimensions="1 4">0 1 2 3</DataItem></Topology>
    <Geometry><DataItem Dimensions="4 3">0 0 0 1 0 0 0 1 0 0 0 1</DataItem></Geometry></Grid>)" +
                              tags("walls", "5 6") + tags("loads", "1 5") + "</Domain></Xdmf>"));
  write_mesh(folder_ / "b.xdmf", mesh, {.ascii = true});
  EXPECT_THAT(contents(folder_ / "b.xdmf"),
              testing::ContainsRegex("Grid Name=.part.*Grid Name=.walls.*>5 6<"
                                     ".*Grid Name=.loads.*>(1 5|5 1)<"));
  const MeshData back = read(folder_ / "b.xdmf");
  EXPECT_EQ(memberships_of(back), memberships_of(mesh));
  EXPECT_THAT(back.provenance.tag_names[2], ElementsAre("walls", "loads"));
}

TEST_F(SolverFiles, XdmfGivesALoneGridNoTimeSinceMeshioWouldRefuseIt) {
  if (!is_built(".xdmf")) GTEST_SKIP() << "this build lacks the format";
  const MeshData sample = sample_mesh(1);
  write_mesh(folder_ / "a.xdmf",
             MeshData{.vertices = sample.vertices, .cells = {sample.cells.nodes}});
  EXPECT_THAT(contents(folder_ / "a.xdmf"), testing::Not(HasSubstr("<Time")));
  write_mesh(folder_ / "a.xdmf", sample);
  EXPECT_THAT(contents(folder_ / "a.xdmf"), HasSubstr("<Time"));
}

TEST_F(SolverFiles, XdmfSparesAForeignHdf5File) {
  if (!is_built(".xdmf")) GTEST_SKIP() << "this build lacks the format";
  save("a.h5", "results");
  EXPECT_THAT(failure_of([&] { write_mesh(folder_ / "a.xdmf", sample_mesh(1)); }),
              HasSubstr("would be overwritten"));
  EXPECT_EQ(contents(folder_ / "a.h5"), "results");
}

const std::string su2_zone = R"(NDIME= 3
% a comment
NELEM= 1
10 0 1 2 3 0
NPOIN= 4 4
0 0 0 0
1 0 0 1
0 1 0 2
0 0 1 3
NMARK= 1
MARKER_TAG= wall
MARKER_ELEMS= 1
5 0 2 1
)";

TEST_F(SolverFiles, ZonesKeepTheirOwnNodes) {
  const MeshData mesh =
      read(save("a.su2", "NZONE= 2\nIZONE= 1\n" + su2_zone + "IZONE= 2\n" + su2_zone));
  const Memberships expected{{{3, 1, "zone:1"}, {{0, 1, 2, 3}}},
                             {{3, 2, "zone:2"}, {{4, 5, 6, 7}}},
                             {{2, 1, "wall"}, {{0, 1, 2}, {4, 5, 6}}}};
  EXPECT_EQ(memberships_of(mesh), expected);
  write_mesh(folder_ / "b.su2", mesh);
  EXPECT_THAT(contents(folder_ / "b.su2"), HasSubstr("IZONE= 2\nNDIME= 3\nNELEM= 1\n10 0 1 2 3\n"));
  EXPECT_EQ(read(folder_ / "b.su2"), mesh);
  EXPECT_EQ(NodeNumbers("b.su2", mesh).of(5), 1);
  if (!is_built(".cgns")) return;
  write_mesh(folder_ / "b.cgns", mesh);
  EXPECT_THAT(memberships_of(read(folder_ / "b.cgns")), testing::IsSupersetOf(expected));
}

TEST_F(SolverFiles, EachOfManyZonesKeepsItsOwnMarker) {
  std::string text = "NZONE= 5\n";
  for (const char* marker : {"a", "b", "c", "d", "e"})
    text += "IZONE=\n" + replaced(su2_zone, "wall", marker);
  const MeshData mesh = read(save("a.su2", text));
  write_mesh(folder_ / "b.su2", mesh, {.on_warning = gather()});
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("each of the 5 zones")));
  EXPECT_EQ(read(folder_ / "b.su2"), mesh);
  EXPECT_EQ(NodeNumbers("b.su2", mesh).of(18), 2);
}

TEST_F(SolverFiles, WeldedZonesAreWrittenAsOne) {
  MeshData mesh = sample_mesh(1);
  mesh.cells = {.nodes = mesh.cells.nodes,
                .tags = {Index(mesh.tags.size()), Index(mesh.tags.size() + 1)}};
  for (const int zone : {71, 72}) {
    mesh.tags.push_back({{zone}});
    mesh.groups.push_back({3, zone, "zone:" + std::to_string(zone)});
  }
  write_mesh(folder_ / "a.su2", mesh);
  EXPECT_EQ(read(folder_ / "a.su2").cells.nodes, mesh.cells.nodes);
}

TEST_F(SolverFiles, Su2KeepsOtherCellsAndMarkers) {
  MeshData mesh = hybrid_mesh();
  mesh.groups[1].name = "top, left";
  mesh.vertices.push_back({9, 9, 9});
  mesh.point_fields.clear();
  write_mesh(folder_ / "a.su2", mesh, {.on_warning = gather()});
  EXPECT_THAT(contents(folder_ / "a.su2"),
              AllOf(HasSubstr("TAG= top__left\n"), HasSubstr("NPOIN= 9\n")));
  EXPECT_THAT(warnings_, AllOf(Contains(HasSubstr("\"rock\"")), Contains(HasSubstr("\"parent\"")),
                               Contains(HasSubstr("1 node in no cell"))));
  EXPECT_EQ(NodeNumbers("a.su2", mesh).of(mesh.vertices.size() - 1), -1);
  const MeshData back = read(folder_ / "a.su2");
  Memberships expected = memberships_of(mesh);
  std::erase_if(expected, [](const auto& entry) { return std::get<0>(entry.first) != 2; });
  EXPECT_EQ(memberships_of(back), expected);
  EXPECT_EQ(back.others.at(2).elements.nodes, mesh.others[2].elements.nodes);
  EXPECT_THAT(failure_of([&] { write_mesh(folder_ / "a.su2", sample_mesh(2)); }),
              HasSubstr("cannot hold second order"));
}

TEST_F(SolverFiles, Su2NamesEachFault) {
  const auto fault = [&](std::string_view from, std::string_view to) {
    return read_failure(save("a.su2", replaced(su2_zone, from, to)));
  };
  EXPECT_THAT(fault("NDIME= 3", "NDIME= 2"), HasSubstr("line 1: the mesh has 2 dimensions"));
  EXPECT_THAT(fault("10 0", "11 0"), HasSubstr("line 4: the element type 11"));
  EXPECT_THAT(fault("2 3 0", "2 4 0"), HasSubstr("the node 4, which does not exist"));
  EXPECT_THAT(fault("NMARK= 1", "NMARK= 2"), HasSubstr("lacks 1 marker"));
  EXPECT_THAT(read_failure(save("a.su2", su2_zone + "% # tetrefine group 2 1 wall\twa")),
              HasSubstr("ends within a line"));
  for (std::size_t size = 0; size < su2_zone.size(); ++size) {
    warnings_.clear();
    const std::string failure =
        failure_of([&] { return read(save("a.su2", su2_zone.substr(0, size))); });
    EXPECT_FALSE(failure.empty() && warnings_.empty()) << "cut at " << size;
  }
}

TEST_F(SolverFiles, GmshIsNamedForWhatItConverts) {
  EXPECT_THAT(read_failure("my part.bdf"), HasSubstr("gmsh 'my part.bdf' -save -o 'my part.msh'"));
  EXPECT_THAT(failure_of([] { check_mesh_output("a.med"); }),
              HasSubstr("gmsh a.msh -save -o a.med"));
}

const std::string calculix_result = R"(    1C
    1UMAT    1STEEL
    2C                             4                                     1
 -1         1 0.00000E+00 0.00000E+00 0.00000E+00
 -1         2-1.00000E+00 0.00000E+00 0.00000E+00
 -1         3 0.00000E+00-1.00000E+00 0.00000E+00
 -1        14 0.00000E+00 0.00000E+00 1.00000E+00
 -3
    3C                             1                                     1
 -1         5    3    0    1
 -2         1         2         3        14
 -3
  100CL  101 1.000000000           1                     0    1           1
 -4  NDTEMP      1    1
 -5  T           1    1    0    0
 -1         1 5.00000E+00
 -3
  100CL  102 2.000000000           1                     0    2           1
 -4  DISP        4    1
 -5  D1          1    2    1    0
 -5  D2          1    2    2    0
 -5  D3          1    2    3    0
 -5  ALL         1    2    0    0    1ALL
 -1        14-1.00000E+00-2.00000E+00-3.00000E+00
 -3
  100CL  102 2.000000000           1                     0    2           1
 -4  STRESS      6    1
 -5  SXX         1    4    1    1
 -5  SYY         1    4    2    2
 -5  SZZ         1    4    3    3
 -5  SXY         1    4    1    2
 -5  SYZ         1    4    2    3
 -5  SZX         1    4    3    1
 -1        14 2.00000E+00 1.00000E+00 1.00000E+00 0.00000E+00-4.00000E+00 0.00000E+00
 -3
 9999
)";

TEST_F(SolverFiles, CalculixResultsAreThoseOfTheLastIncrement) {
  const MeshData mesh = read(save("a.frd", calculix_result));
  EXPECT_EQ(mesh.vertices[2], (Point{0, -1, 0}));
  EXPECT_EQ(mesh.coordinate_epsilon, 1e-5);
  EXPECT_EQ(memberships_of(mesh), (Memberships{{{3, 1, "STEEL"}, {{0, 1, 2, 3}}}}));
  std::map<std::string, Field::Reals> fields;
  for (const Field& field : mesh.point_fields)
    fields[field.name] = std::get<Field::Reals>(field.values);
  EXPECT_THAT(fields, UnorderedElementsAre(testing::Key("DISP"), testing::Key("STRESS"),
                                           testing::Key("MISES")));
  EXPECT_THAT(std::span(fields["DISP"]).last(3), ElementsAre(-1, -2, -3));
  EXPECT_TRUE(std::isnan(fields["MISES"].at(0)));
  EXPECT_EQ(fields["MISES"].at(3), 7);
  EXPECT_THAT(warnings_, IsEmpty());
  for (std::size_t size = 0; size + 1 < calculix_result.size(); ++size) {
    warnings_.clear();
    const std::string failure =
        failure_of([&] { return read(save("a.frd", calculix_result.substr(0, size))); });
    EXPECT_FALSE(failure.empty() && warnings_.empty()) << "cut at " << size;
  }
}

TEST_F(SolverFiles, OnlyADeckHoldsADecksCards) {
  write_mesh(folder_ / "all.msh", sample_mesh(1));
  MeshData mesh = read(folder_ / "all.msh");
  // The library only asks whether there is one.
  mesh.provenance.deck =
      std::shared_ptr<const Deck>(std::shared_ptr<void>(), reinterpret_cast<const Deck*>(&mesh));
  write_mesh(folder_ / "b.msh", mesh, {.on_warning = gather()});
  EXPECT_THAT(warnings_, Contains(HasSubstr("left out the deck's materials, loads and steps")));
  EXPECT_THAT(failure_of([&] { write_mesh(folder_ / "all.msh", mesh); }),
              HasSubstr("lacks the deck's materials"));
}

}  // namespace
}  // namespace tetrefine::io
