#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tetrefine/errors.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Gives each test an empty folder, and gathers warnings.
class FileTest : public testing::Test {
 protected:
  FileTest() {
    std::string name = (fs::temp_directory_path() / "tetrefine-test-XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) throw Error("cannot make the folder " + name);
    folder_ = name;
  }
  ~FileTest() override { fs::remove_all(folder_); }

  fs::path save(const std::string& name, std::string_view bytes) const {
    fs::remove(folder_ / name);  // some file systems wait for the disk when a file is overwritten
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  WarningHandler gather() {
    return [this](const std::string& warning) { warnings_.push_back(warning); };
  }

  MeshData read(const fs::path& path, ReadOptions options = {}) {
    options.on_warning = gather();
    return read_mesh(path, options);
  }

  fs::path folder_;
  std::vector<std::string> warnings_;
};

inline std::string contents(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

/// The message of the `Error` that the action throws, or an empty one.
template <typename Action>
std::string failure_of(Action action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

inline std::string read_failure(const fs::path& path, const ReadOptions& options = {}) {
  return failure_of([&] { return read_mesh(path, options); });
}

/// Replaces the first occurrence, which must exist.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

inline Tag tag_of(const MeshData& mesh, int dimension, std::size_t element) {
  return mesh.tags.at(mesh.elements(dimension).tags.at(element));
}

/// Positions and counts do not come back from every format.
inline MeshData without_numbers(MeshData mesh) {
  mesh.vertex_numbers.clear();
  for (int dimension = 0; dimension <= 3; ++dimension) mesh.elements(dimension).numbers.clear();
  for (OtherCells& cells : mesh.others) cells.elements.numbers.clear();
  return mesh;
}

}  // namespace tetrefine::io
