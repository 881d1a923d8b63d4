#include "apps/bench/files.hpp"

#include <cstdlib>
#include <filesystem>

#include <fmt/os.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include "apps/bench/timed.hpp"
#include "apps/shapes/shapes.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::bench {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() {
    const fs::path root = fs::is_directory("/dev/shm") ? "/dev/shm" : fs::temp_directory_path();
    std::string name = root / "refine-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a folder in " + root.string());
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

/// `work` is timed, and `is_right` judges its result.
template <class Work, class Check>
FileRate rate_of(const char* name, const fs::path& file, int threads, int repeats, Work work,
                 Check is_right) {
  tbb::task_arena arena(threads);
  std::vector<double> times(repeats);
  for (double& seconds : times) {
    if (!is_right(timed(seconds, [&] { return arena.execute(work); }))) {
      throw Error(std::string("wrong result: ") + name);
    }
  }
  std::sort(times.begin(), times.end());
  const double megabytes = static_cast<double>(fs::file_size(file)) / 1e6;
  return {name, threads, megabytes, megabytes / times[times.size() / 2]};
}

void write_table(const fs::path& path, const std::vector<Point>& points) {
  auto file = fmt::output_file(path.string());
  for (const Point& p : points) file.print("{},{},{}\n", p.x, p.y, p.z);
}

}  // namespace

std::vector<FileRate> measure_files(int repeats) {
  const ScratchFolder folder;
  const std::vector<Point> points = shapes::random_points(2'000'000);
  const MeshData mesh = shapes::mapped(shapes::kuhn(70), shapes::rotated);
  const auto is_the_mesh = [&](const MeshData& read) {
    return read.vertices == mesh.vertices && read.cells.nodes == mesh.cells.nodes;
  };
  const fs::path table = folder / "points.csv";
  const fs::path gmsh = folder / "cube.msh";
  const fs::path vtu = folder / "cube.vtu";
  write_table(table, points);
  io::write_mesh(gmsh, mesh, {.ascii = true});

  std::vector<FileRate> rates;
  for (const int threads : {1, tbb::info::default_concurrency()}) {
    rates.push_back(rate_of(
        "read .csv", table, threads, repeats, [&] { return io::read_points(table); },
        [&](const io::PointCloud& read) { return read.points == points; }));
    rates.push_back(rate_of(
        "read ASCII .msh", gmsh, threads, repeats, [&] { return io::read_mesh(gmsh); },
        is_the_mesh));
  }
  const auto write = [&] {
    io::write_mesh(vtu, mesh);
    return vtu;
  };
  rates.push_back(rate_of("write binary .vtu", vtu, 1, repeats, write,
                          [&](const fs::path& path) { return is_the_mesh(io::read_mesh(path)); }));
  return rates;
}

}  // namespace tetrefine::bench
