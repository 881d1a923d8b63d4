#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

#include "tetrefine/io.hpp"
#include "tetrefine/mesh.hpp"

namespace tetrefine::job {

/// The files of `Job::rounds`: a ParaView collection, and a folder beside it with one .vtu file for
/// each time step.
class RoundSeries {
 public:
  /// A folder that it has to make goes again if it stays empty.
  RoundSeries(std::filesystem::path collection, io::WriteOptions encoding);
  RoundSeries(const RoundSeries&) = delete;
  RoundSeries& operator=(const RoundSeries&) = delete;
  ~RoundSeries();

  /// Throws if the folder exists and cannot be written.
  static void check(const std::filesystem::path& collection);

  /// Writes the next time step. The mesh's history must have begun at the first.
  void add(const Mesh& mesh);

  /// The time that `add` has taken.
  [[nodiscard]] double seconds() const { return seconds_; }

  /// Gives up the time steps and then the collection, for the caller to commit. Call it once.
  [[nodiscard]] std::vector<io::OutputFile> stage();

 private:
  std::filesystem::path collection_;
  io::WriteOptions encoding_;
  std::filesystem::path folder_;
  bool is_folder_new_ = false;
  std::vector<io::OutputFile> time_steps_;
  /// The vertices of the last time step.
  std::size_t old_vertices_ = 0;
  double seconds_ = 0;
};

}  // namespace tetrefine::job
