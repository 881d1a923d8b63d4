#include <tbb/task_group.h>

#include "file_test.hpp"

namespace tetrefine::io {
namespace {

/// Lists long enough to be parsed in parallel. Node i is at (i, 0.5, 0), and cell i starts at it.
class LongList : public FileTest {
 protected:
  static constexpr int cell_count = 20000;

  static std::string nodes(bool numbered, const std::string& gap, const std::string& end) {
    std::string text;
    for (int i = 1; i <= cell_count + 3; ++i) {
      if (numbered) text += std::to_string(i) + gap;
      text.append(std::to_string(i)).append(gap).append("0.5").append(gap).append("0").append(end);
    }
    return text;
  }

  static std::string cells(bool numbered, const std::string& gap, const std::string& end) {
    std::string text;
    for (int i = 1; i <= cell_count; ++i) {
      if (numbered) text += std::to_string(i) + gap;
      for (int k = 0; k < 4; ++k) text += std::to_string(i + k) + (k < 3 ? gap : end);
    }
    return text;
  }

  MeshData read_in_order(const fs::path& path) {
    MeshData mesh = read(path);
    std::vector<Point> vertices;
    std::vector<Index> corners;
    for (int i = 1; i <= cell_count + 3; ++i) vertices.push_back({1.0 * i, 0.5, 0});
    for (Index i = 0; i < 4 * cell_count; ++i) corners.push_back(i / 4 + i % 4);
    EXPECT_TRUE(mesh.vertices == vertices);
    EXPECT_TRUE(mesh.cells.nodes == corners);
    EXPECT_EQ(mesh.cells.numbers.at(cell_count - 1), cell_count);
    return mesh;
  }

  /// Spoils cells 8000 and 15000.
  static std::string with_faults(const std::string& text, const std::string& gap) {
    return replaced(replaced(text, "8002" + gap + "8003", "8002" + gap + "x"),
                    "15002" + gap + "15003", "y");
  }

  const std::string medit_ = "MeshVersionFormatted 2\nDimension 3\nVertices 20003\n" +
                             nodes(false, " ", " 0\n") + "Tetrahedra 20000\n" +
                             cells(false, " ", " 7\n") + "End\n";
};

TEST_F(LongList, MeditKeepsItsOrderAndNamesItsFirstFault) {
  read_in_order(save("a.mesh", medit_));
  const std::string faulty = replaced(replaced(medit_, "8003 7", "x 7"), "15003 7", "y 7");
  EXPECT_THAT(read_failure(save("a.mesh", faulty)),
              HasSubstr("line 28007: expected a whole number"));
}

TEST_F(LongList, MeditLinesMayEndAnywhere) {
  read_in_order(
      save("a.mesh", replaced(replaced(medit_, "\n9000 0.5", " 9000 0.5"), "13003 7", "13003\n7")));
}

TEST_F(LongList, TetGenKeepsItsOrderAndNamesItsFirstFault) {
  save("a.node", "20003 3 1 0\n" + nodes(true, " ", " 2.5 # note\n"));
  const std::string text = "20000 4 1\n" + cells(true, " ", " 7 extra\n");
  const MeshData mesh = read_in_order(save("a.ele", text));
  EXPECT_TRUE(std::get<Field::Reals>(mesh.point_fields.at(0).values) == Field::Reals(20003, 2.5));
  EXPECT_THAT(tag_of(mesh, 3, cell_count - 1).groups, ElementsAre(7));
  EXPECT_THAT(read_failure(save("a.ele", with_faults(text, " "))),
              HasSubstr("line 8001: expected a whole number"));
}

TEST_F(LongList, AbaqusKeepsItsOrderAndNamesItsFirstFault) {
  const std::string head = "*NODE\n" + nodes(true, ", ", "\n") + "*ELEMENT, TYPE=C3D4\n";
  const std::string text = head + cells(true, ", ", "\n");
  read_in_order(save("a.inp", text));
  read_in_order(save("a.inp", head + cells(true, ",\r\n\r\n", "\r\n")));
  EXPECT_THAT(read_failure(save("a.inp", with_faults(text, ", "))),
              HasSubstr("line 28005: expected a whole number"));
}

TEST_F(LongList, ACancelledTaskOfTheCallerLosesNothing) {
  const fs::path path = save("a.xyz", nodes(false, " ", "\n"));
  const PointCloud expected = read_points(path);
  PointCloud found;
  tbb::task_group tasks;
  tasks.run_and_wait([&] {
    tasks.cancel();
    found = read_points(path);
  });
  EXPECT_TRUE(found.points == expected.points);
}

}  // namespace
}  // namespace tetrefine::io
