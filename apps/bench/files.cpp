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

/// With the files that differ from it only in their extension, as those of a TetGen mesh do.
double megabytes_of(const fs::path& file) {
  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(file.parent_path())) {
    if (entry.path().stem() == file.stem()) bytes += entry.file_size();
  }
  return static_cast<double>(bytes) / 1e6;
}

struct TextFormat {
  const char* row;
  const char* file;
  io::GmshVersion gmsh_version = io::GmshVersion::v4_1;
};

constexpr TextFormat text_formats[] = {
    {"read Gmsh 4.1 text", "gmsh4.msh"}, {"read Gmsh 2.2 text", "gmsh2.msh", io::GmshVersion::v2_2},
    {"read Medit .mesh", "medit.mesh"},  {"read TetGen .ele", "tetgen.ele"},
    {"read Abaqus .inp", "abaqus.inp"},
};

/// `work` is timed, and `is_right` judges its result.
template <class Work, class Check>
nlohmann::ordered_json rate_of(const char* name, const fs::path& file, int threads, int repeats,
                               Work work, Check is_right) {
  tbb::task_arena arena(threads);
  std::vector<double> times(repeats);
  for (double& seconds : times) {
    if (!is_right(timed(seconds, [&] { return arena.execute(work); }))) {
      throw Error(std::string("wrong result: ") + name);
    }
  }
  std::sort(times.begin(), times.end());
  const double megabytes = megabytes_of(file);
  const double rate = megabytes / times[times.size() / 2];
  fmt::print("{:<18} {:>9.0f} MB/s {:>6.0f} MB  {:>3} threads\n", name, rate, megabytes, threads);
  return {{"work", name},
          {"threads", threads},
          {"megabytes", megabytes},
          {"megabytes_per_second", rate}};
}

void write_tables(const fs::path& bare, const fs::path& labelled,
                  const std::vector<Point>& points) {
  auto bare_file = fmt::output_file(bare.string());
  auto labelled_file = fmt::output_file(labelled.string());
  for (std::size_t row = 0; const Point& p : points) {
    bare_file.print("{},{},{}\n", p.x, p.y, p.z);
    labelled_file.print("P{},{},{},{}\n", ++row, p.x, p.y, p.z);
  }
}

}  // namespace

nlohmann::ordered_json measure_files(int repeats) {
  const ScratchFolder folder;
  const std::vector<Point> points = shapes::random_points(2'000'000);
  const MeshData mesh = shapes::mapped(shapes::kuhn(70), shapes::rotated);
  const auto is_the_mesh = [&](const MeshData& read) {
    return read.vertices == mesh.vertices && read.cells.nodes == mesh.cells.nodes;
  };
  const fs::path table = folder / "points.csv";
  const fs::path labelled = folder / "labelled.csv";
  fs::path vtu = folder / "cube.vtu";
  write_tables(table, labelled, points);
  for (const TextFormat& format : text_formats) {
    io::write_mesh(folder / format.file, mesh,
                   {.ascii = true, .gmsh_version = format.gmsh_version});
  }

  nlohmann::ordered_json rates;
  for (const int threads : {1, tbb::info::default_concurrency()}) {
    for (const fs::path& file : {table, labelled}) {
      rates.push_back(rate_of(
          file == table ? "read .csv" : "read labelled .csv", file, threads, repeats,
          [&] { return io::read_points(file); },
          [&](const io::PointCloud& read) { return read.points == points; }));
    }
    for (const TextFormat& format : text_formats) {
      const fs::path file = folder / format.file;
      rates.push_back(rate_of(
          format.row, file, threads, repeats, [&] { return io::read_mesh(file); }, is_the_mesh));
    }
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
