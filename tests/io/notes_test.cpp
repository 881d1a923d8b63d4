// What Gmsh, Medit and TetGen files have no place for, and keep in comments.

#include "file_test.hpp"
#include "written_variants.hpp"

namespace tetrefine::io {
namespace {

std::vector<Variant> variants_with_notes() {
  std::vector<Variant> variants = written_variants();
  std::erase_if(variants, [](const Variant& v) {
    return v.format == "abaqus" || v.format.starts_with("vtk");
  });
  return variants;
}

class NotedFiles : public FileTest, public testing::WithParamInterface<Variant> {
 protected:
  MeshData round_trip(const MeshData& mesh) {
    write_mesh(path_, mesh, GetParam().options);
    return read(path_);
  }

  const fs::path path_ = folder_ / ("a" + GetParam().extensions.front());
};

INSTANTIATE_TEST_SUITE_P(Written, NotedFiles, testing::ValuesIn(variants_with_notes()),
                         [](const auto& test) { return test.param.name; });

TEST_P(NotedFiles, FieldsKeepTheirTypeKindAndTime) {
  constexpr std::int64_t huge = (std::int64_t{1} << 60) + 1;
  MeshData mesh = sample_mesh(1);
  mesh.point_fields = {
      {"bc", 1, Field::Integers{0, 7, 7, 0, -3}, FieldKind::boundary_label, StoredType::int8},
      {"mass", 1, Field::Reals{1, 2, 3, 4, 5}, FieldKind::extensive, StoredType::float32, 2.5},
      {"whole", 1, Field::Reals{1, 2, 3, 4, 5}}};
  mesh.cells.fields = {{"id", 1, Field::Integers{huge, -huge - 1}, FieldKind::ids}};
  const MeshData back = round_trip(mesh);
  const auto expect_alike = [](const Field& found, const Field& written) {
    EXPECT_EQ(found.values, written.values) << written.name;
    EXPECT_EQ(found.kind, is_chosen(written.kind) ? written.kind : FieldKind::inferred);
    EXPECT_EQ(found.stored_as, written.stored_as);
    EXPECT_EQ(found.time, written.time);
  };
  for (std::size_t i = 0; i < 3; ++i) expect_alike(back.point_fields.at(i), mesh.point_fields[i]);
  expect_alike(back.cells.fields.at(0), mesh.cells.fields[0]);
}

TEST_P(NotedFiles, InsertedVerticesAreKeptAndAreNoPoints) {
  MeshData mesh = sample_mesh(2);
  const MeshData without = round_trip(mesh);
  mesh.inserted_vertices = {0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 13};
  MeshData back = round_trip(mesh);
  EXPECT_EQ(back.inserted_vertices, mesh.inserted_vertices);
  EXPECT_THAT(back.provenance.left_out, IsEmpty());
  back.inserted_vertices.clear();
  EXPECT_TRUE(back == without);
}

TEST_P(NotedFiles, AnInsertedVertexThatIsGoneIsLeftOut) {
  MeshData mesh = sample_mesh(1);
  mesh.inserted_vertices = {1, 3};
  write_mesh(path_, mesh, GetParam().options);
  save(path_.filename(), replaced(contents(path_), "inserted 2 4", "inserted 4 99 x 2 4"));
  EXPECT_THAT(read(path_).inserted_vertices, ElementsAre(1, 3));
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("2 nodes that the file lacks")));
}

}  // namespace
}  // namespace tetrefine::io
