#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <tetrefine/tetrefine.hpp>

namespace examples {

/// A sequence of meshes that ParaView plays: `series.pvd` in a folder, and a .vtu file a step.
class Series {
 public:
  /// Makes the folder if it is not there.
  explicit Series(std::filesystem::path folder);

  /// Writes the mesh and its fields. The series can be opened after each step.
  void add(const tetrefine::Mesh& mesh, double time);

  [[nodiscard]] std::filesystem::path path() const { return folder_ / "series.pvd"; }

 private:
  std::filesystem::path folder_;
  std::size_t steps_ = 0;
  std::string data_sets_;
};

}  // namespace examples
