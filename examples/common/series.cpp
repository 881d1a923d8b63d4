#include "series.hpp"

#include <sstream>
#include <utility>

#include <tetrefine/io.hpp>

namespace examples {

Series::Series(std::filesystem::path folder) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
}

void Series::add(const tetrefine::Mesh& mesh, double time) {
  const std::string name = "step_" + std::to_string(steps_++) + ".vtu";
  tetrefine::io::write_mesh(folder_ / name, mesh);

  std::ostringstream data_set;
  data_set.precision(15);
  data_set << "    <DataSet timestep=\"" << time << "\" file=\"" << name << "\"/>\n";
  data_sets_ += data_set.str();

  tetrefine::io::OutputFile file(path());
  file.write("<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\">\n  <Collection>\n" +
             data_sets_ + "  </Collection>\n</VTKFile>\n");
  file.commit();
}

}  // namespace examples
