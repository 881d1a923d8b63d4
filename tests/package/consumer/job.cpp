// A job from file to file, with no library named but its own.

#include <fstream>

#include <tetrefine/job.hpp>

int main() {
  std::ofstream("cloud.xyz") << "0 0 0\n1 0 0\n0 1 0\n0 0 1\n";
  tetrefine::Job job;
  job.input = "cloud.xyz";
  job.uniform = 2;
  job.outputs = {"hull.msh"};
  try {
    tetrefine::run_job(job);
    return 1;
  } catch (const tetrefine::InvalidJob&) {
    job.insertion.delaunay = true;
  }
  const tetrefine::Report report = tetrefine::run_job(job);
  const std::size_t written = tetrefine::io::read_mesh("hull.msh").element_count(3);
  return report.statistics.whole.cells == 64 && written == 64 ? 0 : 1;
}
