#pragma once

#include <cstddef>
#include <filesystem>

#include "tetrefine/io.hpp"
#include "tetrefine/mesh.hpp"

namespace tetrefine::app {

/// The files of `--rounds`: a ParaView collection, and a folder beside it with one .vtu file for
/// each time step. They stay in a temporary folder until `commit`.
class RoundSeries {
 public:
  RoundSeries(std::filesystem::path collection, io::WriteOptions encoding);
  RoundSeries(const RoundSeries&) = delete;
  RoundSeries& operator=(const RoundSeries&) = delete;
  ~RoundSeries();

  /// NAME_files, for NAME.pvd.
  [[nodiscard]] static std::filesystem::path folder_of(const std::filesystem::path& collection);

  /// Throws if the folder exists and cannot be written.
  static void check(const std::filesystem::path& collection);

  /// Writes the next time step. The mesh's history must have begun at the first.
  void add(const Mesh& mesh);

  /// The time that `add` has taken.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// Puts the files in their places. Call it once.
  void commit();

 private:
  std::filesystem::path collection_;
  io::WriteOptions encoding_;
  std::filesystem::path staging_;
  std::size_t time_steps_ = 0;
  /// The vertices of the last time step.
  std::size_t old_vertices_ = 0;
  double seconds_ = 0;
};

}  // namespace tetrefine::app
