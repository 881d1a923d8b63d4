// Every way to write a mesh, cut short or with a number spoilt.

#include <algorithm>
#include <cmath>
#include <optional>

#include "file_test.hpp"
#include "written_variants.hpp"

namespace tetrefine::io {
namespace {

std::vector<Variant> readable_variants() {
  std::vector<Variant> variants = written_variants();
  std::erase_if(variants,
                [](const Variant& v) { return !TETREFINE_HAS_VTK && v.format.starts_with("vtk"); });
  return variants;
}

class DamagedFiles : public FileTest, public testing::WithParamInterface<Variant> {
 protected:
  DamagedFiles() {
    write_mesh(path_, sample_mesh(1), GetParam().options);
    whole_ = read(path_);
    quiet_count_ = warnings_.size();
  }

  /// The mesh, if it is read without any complaint.
  std::optional<MeshData> read_quietly() {
    warnings_.clear();
    try {
      MeshData mesh = read(path_);
      if (warnings_.size() <= quiet_count_) return mesh;
    } catch (const InvalidInput& error) {
      EXPECT_THAT(error.what(), HasSubstr((folder_ / "a.").string()));
    }
    return std::nullopt;
  }

  /// They follow Medit's `End`, whose last four bytes in binary are never read.
  static bool is_among_notes(std::string_view left, std::string_view lost) {
    return left.find("\n#") != left.npos || lost.find("\n# tetrefine") <= 4 ||
           lost.starts_with('#');
  }

  /// Whether what is left is a whole file by the rules of its format, so that no reader can tell.
  static bool is_whole(std::string_view left, std::string_view lost) {
    const std::string& format = GetParam().format;
    if (format == "abaqus") return true;  // no counts and no closing mark
    if (format == "tetgen") return left.find('#') != left.npos || lost.starts_with('#');
    if (lost.starts_with('\n')) lost.remove_prefix(1);
    if (format == "medit") return is_among_notes(left, lost);
    if (format == "gmsh") {
      return lost.starts_with("$NodeData") || lost.starts_with("$ElementData") ||
             lost.starts_with("$Comments");
    }
    return format == "vtk_legacy" &&
           (lost.starts_with("POINT_DATA") || lost.starts_with("CELL_DATA") ||
            lost.starts_with("FIELD") || lost.starts_with("SCALARS"));
  }

  const fs::path path_ = folder_ / ("a" + GetParam().extensions.front());
  MeshData whole_;
  std::size_t quiet_count_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Written, DamagedFiles, testing::ValuesIn(readable_variants()),
                         [](const auto& test) { return test.param.name; });

TEST_P(DamagedFiles, NoCutLosesAnythingSilently) {
  testing::internal::CaptureStderr();
  for (const std::string& extension : GetParam().extensions) {
    const std::string name = "a" + extension, bytes = contents(folder_ / name);
    const std::size_t step = GetParam().format == "vtk_xml" ? 11 : 1;  // long, and slow to read
    for (std::size_t size = 0; size < bytes.size(); size += step) {
      save(name, bytes.substr(0, size));
      const std::optional<MeshData> mesh = read_quietly();
      if (!mesh || *mesh == whole_) continue;
      EXPECT_TRUE(is_whole(bytes.substr(0, size), bytes.substr(size))) << name << " at " << size;
      EXPECT_EQ(mesh->vertices, whole_.vertices) << name << " at " << size;
    }
    save(name, bytes);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_P(DamagedFiles, CarriageReturnsAndAByteOrderMarkAreNoDamage) {
  for (const std::string& extension : GetParam().extensions) {
    std::string bytes = contents(folder_ / ("a" + extension));
    if (bytes.find('\0') != bytes.npos) continue;
    std::ranges::replace(bytes, '\n', '\r');
    save("a" + extension, "\xEF\xBB\xBF" + bytes);
  }
  EXPECT_EQ(read_quietly(), whole_);
}

TEST_P(DamagedFiles, NoNumberInTextCanDoHarm) {
  testing::internal::CaptureStderr();
  if (GetParam().format != "tetgen") {
    write_mesh(path_, hybrid_mesh(), GetParam().options);
  }
  const std::string name = path_.filename(), bytes = contents(path_);
  for (std::size_t at = 0; (at = bytes.find_first_of("0123456789", at)) != bytes.npos;) {
    const std::size_t end = bytes.find_first_not_of("0123456789.", at);
    for (const char* number : {"-1", "2000000000", "nan", "inf"}) {
      save(name, std::string(bytes).replace(at, end - at, number));
      const std::optional<MeshData> mesh = read_quietly();
      if (!mesh) continue;
      for (const auto [x, y, z] : mesh->vertices) EXPECT_TRUE(std::isfinite(x + y + z)) << at;
      EXPECT_LT(std::ranges::max(mesh->cells.nodes), mesh->vertices.size()) << at;
      for (const OtherCells& cells : mesh->others)
        EXPECT_LT(std::ranges::max(cells.elements.nodes), mesh->vertices.size()) << at;
    }
    at = end;
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace tetrefine::io
