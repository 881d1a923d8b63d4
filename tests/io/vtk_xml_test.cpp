#include "file_test.hpp"

namespace tetrefine::io {
namespace {

std::string array(const std::string& type, const std::string& name, const std::string& values,
                  int width = 1) {
  return "<DataArray type='" + type + "' Name='" + name + "' NumberOfComponents='" +
         std::to_string(width) + "' format='ascii'>" + values + "</DataArray>";
}

std::string element(const std::string& name, const std::string& content,
                    const std::string& attributes = "") {
  return '<' + name + ' ' + attributes + '>' + content + "</" + name + '>';
}

std::string document(const std::string& type, const std::string& content) {
  return element("VTKFile", element(type, content), "version='2.0' type='" + type + "'");
}

/// Two cells, of which the second is a ghost. The last point belongs to it alone.
std::string piece(const std::string& points, const std::string& u, const std::string& regions) {
  const std::string content =
      element("PointData", array("Float64", "u", u)) +
      element("CellData",
              array("Int32", "region", regions) + array("UInt8", "vtkGhostType", "0 1")) +
      element("Points", array("Float32", "Points", points, 3)) +
      element("Cells", array("Int32", "connectivity", "0 1 2 3 0 1 2 4") +
                           array("Int32", "offsets", "4 8") + array("UInt8", "types", "10 10"));
  return document("UnstructuredGrid",
                  element("Piece", content, "NumberOfPoints='5' NumberOfCells='2'"));
}

class VtkPieces : public FileTest {
 protected:
  VtkPieces() { save("a.vtu", piece("0 0 0 1 0 0 0 1 0 0 0 1 0 0 -1", "1 2 3 4 0", "7 8")); }

  fs::path list() const {
    return save("all.pvtu",
                document("PUnstructuredGrid", "<Piece Source='a.vtu'/><Piece Source='b.vtu'/>"));
  }

  const std::string below_ = piece("0 1 0 1 0 0 0 0 0 0 0 -1 0 0 1", "3 2 1 5 0", "8 7");
};

TEST_F(VtkPieces, SharedPointsAreMergedAndGhostsDropped) {
  save("b.vtu", below_);
  const MeshData mesh = read(list());
  EXPECT_THAT(mesh.cells.nodes, ElementsAre(0, 1, 2, 3, 2, 1, 0, 4));
  EXPECT_EQ(mesh.vertices.at(4), (Point{0, 0, -1}));
  EXPECT_THAT(mesh.point_fields, ElementsAre(Field{"u", 1, Field::Reals{1, 2, 3, 4, 5}}));
  EXPECT_EQ(tag_of(mesh, 3, 1), Tag{{8}});
  EXPECT_THAT(mesh.cells.fields, IsEmpty());
  EXPECT_EQ(mesh.coordinate_epsilon, 0x1p-23);
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT(mesh.provenance.files,
              ElementsAre(HasSubstr("all.pvtu"), HasSubstr("a.vtu"), HasSubstr("b.vtu")));
}

TEST_F(VtkPieces, ThoseOfOneFileAreJoinedToo) {
  save("b.vtu", below_);
  const std::size_t start = below_.find("<Piece");
  const std::string second = below_.substr(start, below_.find("</Unstr") - start);
  const std::string both = replaced(contents(folder_ / "a.vtu"), "</Piece>", "</Piece>" + second);
  const MeshData mesh = read(save("both.vtu", both));
  EXPECT_EQ(mesh.vertices.size(), 5U);
  EXPECT_TRUE(mesh == read(list()));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(VtkPieces, OneAloneLosesItsGhosts) {
  const std::string marks = array("UInt8", "vtkGhostType", "1 0 0 0 1");
  const MeshData mesh =
      read(save("b.vtu", replaced(below_, "</PointData>", marks + "</PointData>")));
  EXPECT_THAT(mesh.cells.nodes, ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(mesh.point_fields, ElementsAre(Field{"u", 1, Field::Reals{3, 2, 1, 5}}));
  EXPECT_THAT(mesh.cells.fields, IsEmpty());
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("left out 1 ghost cell")));
}

TEST_F(VtkPieces, PiecesThatDoNotTouchAreReported) {
  save("b.vtu", piece("5 0 0 6 0 0 5 1 0 5 0 1 5 0 -1", "1 2 3 4 0", "7 8"));
  EXPECT_EQ(read(list()).vertices.size(), 8u);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("share no point")));
}

TEST_F(VtkPieces, FaultsAreNamed) {
  EXPECT_THAT(read_failure(list()), AllOf(HasSubstr("piece 1"), HasSubstr("b.vtu, is missing")));
  save("b.vtu", replaced(below_, "Name='u'", "Name='v'"));
  EXPECT_THAT(read_failure(list()), HasSubstr("b.vtu: the array \"u\" is missing"));
  save("b.vtu", replaced(below_, "0 1 2 3 0", "0 1 2 9 0"));
  EXPECT_THAT(read_failure(list()), HasSubstr("b.vtu: cell 0 uses node 9"));
  save("b.vtu", replaced(below_, "0 0 -1", "0 0 0"));
  EXPECT_THAT(read_failure(list()), HasSubstr("b.vtu: several nodes lie at (0, 0, 0)"));
  EXPECT_THAT(read_failure(save("cut.pvtu", "<VTKFile><PUnstr")), HasSubstr("damaged"));
}

TEST_F(VtkPieces, TheLastValueOfATextArrayIsReadWhole) {
  const auto failure_with = [&](const char* from, const char* to) {
    return read_failure(save("b.vtu", replaced(below_, from, to)));
  };
  EXPECT_THAT(failure_with("1 2 4<", "1 2 4.5<"),
              HasSubstr("\"4.5\", which is no value of the type Int32"));
  EXPECT_THAT(failure_with("8 7<", "8 7e1 9<"), HasSubstr("\"region\" holds \"7e1\""));
  EXPECT_THAT(failure_with("5 0<", "5 0,5<"), HasSubstr("\"0,5\", which is no value"));
  for (const char* ending : {"5 +1.5e3<", "5 nan\n<", "5 inf <"}) {
    EXPECT_EQ(failure_with("5 0<", ending), "") << ending;
  }
}

TEST_F(VtkPieces, APieceIsListedOnce) {
  const std::string text = replaced(contents(list()), "b.vtu", "./a.vtu");
  EXPECT_THAT(read_failure(save("all.pvtu", text)), HasSubstr("is listed twice"));
}

using VtkXml = VtkPieces;

TEST_F(VtkXml, WhatVtkWouldTrustIsChecked) {
  const std::string two = below_.substr(below_.find("<Piece"));
  const std::string faults[][3] = {
      {"NumberOfPoints='5'", "NumberOfPoints='2000000000'", "lacks some of its 2000000000 values"},
      {"NumberOfCells='2'", "NumberOfCells='-2'", "NumberOfCells is \"-2\""},
      {">4 8<", ">4 2000000000<", "\"connectivity\" lacks some of its 2000000000 values"},
      {">4 8<", ">4<", "\"offsets\" lacks some of its 2 values"},
      {"Components='1'", "Components='2000000'", "2000000 components, not 1 to 1048576"},
      {"Components='3'", "Components='2'", "not one array of numbers with 3 components"},
      {"vtkGhostType", "region", "CellData has two arrays named \"region\""},
      {"<Piece", replaced(two.substr(0, two.find("</Unstr")), "Float64", "Int8") + "<Piece",
       "\"u\" is missing in some pieces, or is of another kind"}};
  for (const auto& [from, to, message] : faults) {
    EXPECT_THAT(read_failure(save("b.vtu", replaced(below_, from, to))), HasSubstr(message));
  }
}

TEST_F(VtkXml, InlineBinaryArraysAreReadInTheirByteOrder) {
  // A size of 4 bytes, then 258 and -2.
  const std::string shorts =
      "<DataArray type='Int16' Name='v' format='binary'>AAAABAEC//4=</DataArray>";
  const std::string text = replaced(replaced(below_, "</CellData>", shorts + "</CellData>"),
                                    "version=", "byte_order='BigEndian' version=");
  EXPECT_THAT(read(save("b.vtu", text)).cells.fields,
              ElementsAre(Field{"v", 1, Field::Integers{258}}));
  EXPECT_THAT(read_failure(save("b.vtu", replaced(text, "//4=", ""))),
              HasSubstr("\"v\" lacks some of its 2 values"));
}

TEST_F(VtkXml, DeepNestingIsRefused) {
  std::string text = "<VTKFile>";
  for (int i = 0; i < 200'000; ++i) text += "<a>";
  for (const char* name : {"deep.vtu", "deep.pvtu"}) {
    EXPECT_THAT(read_failure(save(name, text)), HasSubstr("nest more than 64 deep"));
  }
}

TEST_F(VtkXml, CompressedHeadersCannotClaimHugeSizes) {
  const fs::path path = folder_ / "b.vtu";
  write_mesh(path, read(folder_ / "a.vtu"), {.compress = true});
  const std::string bytes = contents(path);
  const std::size_t header = bytes.find('_', bytes.find("<AppendedData")) + 1;
  const auto claim = [&](std::initializer_list<std::uint64_t> words) {
    const std::string_view spelled(reinterpret_cast<const char*>(words.begin()), 8 * words.size());
    return read_failure(save("b.vtu", std::string(bytes).replace(header, spelled.size(), spelled)));
  };
  constexpr std::uint64_t huge = std::uint64_t{1} << 34;
  EXPECT_THAT(claim({huge}), HasSubstr("do not fit in it"));
  EXPECT_THAT(claim({1, 0, 0}), HasSubstr("do not fit in it"));
  EXPECT_THAT(claim({1, 64, 64, huge}), HasSubstr("do not fit in it"));
  EXPECT_THAT(claim({1, huge, 0}), HasSubstr("more than 1024 times its size"));
}

using VtkPoints = FileTest;

TEST_F(VtkPoints, PolyDataGivesPointsFieldsAndLabels) {
  const std::string content =
      element("PointData",
              array("Float64", "size", "0.5 2") +
                  "<Array type='String' Name='name' format='ascii'>65 0 66 0</Array>") +
      element("Points", array("Float64", "Points", "0.1 2 3 4 5 6", 3));
  const std::string text = document("PolyData", element("Piece", content, "NumberOfPoints='2'"));
  const PointCloud cloud = read_points(save("a.VTP", text), {.on_warning = gather()});
  EXPECT_THAT(cloud.points, ElementsAre(Point{0.1, 2, 3}, Point{4, 5, 6}));
  EXPECT_THAT(cloud.fields, ElementsAre(Field{"size", 1, Field::Reals{0.5, 2}}));
  EXPECT_THAT(cloud.labels, ElementsAre(Labels{"name", {"A", "B"}}));
  EXPECT_THAT(warnings_, IsEmpty());
  EXPECT_THAT(
      failure_of([&] { return read_points(save("b.vtp", replaced(text, "4 5", "nan 5"))); }),
      HasSubstr("b.vtp: point 1 is at (nan"));
  EXPECT_EQ(read_points(save("b.vtp", replaced(text, "66 0", "66 0 67 0"))).labels, cloud.labels);
  EXPECT_THAT(failure_of([&] { return read_points(save("b.vtp", replaced(text, "66 0", ""))); }),
              HasSubstr("the array \"name\" lacks some of its 2 values"));
}

}  // namespace
}  // namespace tetrefine::io
