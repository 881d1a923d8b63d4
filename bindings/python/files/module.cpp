// `tetrefine._files`: the readers and writers. It is a module of its own, so that a program which
// opens no file never loads their libraries. It has no link to the engine.

#include <map>
#include <set>

#include <nanobind/stl/filesystem.h>

#include "../core/records.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::python {
namespace {

using Path = std::filesystem::path;
using Kinds = std::map<std::string, FieldKind>;

/// Runs `call(warn)` without the GIL, and then adds what it has warned of to Python's list.
auto noting(nb::list& warnings, const auto& call) {
  std::vector<std::string> messages;
  auto result = [&] {
    const GilReleased released;
    return call([&](const Message& message) { messages.push_back(message); });
  }();
  for (const std::string& message : messages) warnings.append(text_of(message));
  return result;
}

/// Fields of one name can be on the vertices and on elements of any dimension.
void set_kinds(MeshData& mesh, const Kinds& kinds) {
  std::vector<std::vector<Field>*> lists{&mesh.point_fields};
  for (int dimension = 0; dimension <= 3; ++dimension) {
    lists.push_back(&mesh.elements(dimension).fields);
  }
  for (OtherCells& block : mesh.others) lists.push_back(&block.elements.fields);
  std::set<std::string> known;
  for (std::vector<Field>* fields : lists) {
    for (Field& field : *fields) {
      if (kinds.contains(field.name)) field.kind = kinds.at(field.name);
      known.insert(field.name);
    }
  }
  for (const auto& [name, kind] : kinds) {
    if (known.contains(name)) continue;
    std::string message = "there is no field '" + name + "'. The file has";
    for (const std::string& other : known) message += " '" + other + "'";
    throw InvalidInput(message + (known.empty() ? " none" : ""));
  }
}

Held<MeshData> read_mesh(const Path& path, bool linear, bool tets_only,
                         const std::optional<std::string>& region_field, bool mesh_only,
                         const Kinds& kinds, nb::list warnings) {
  return noting(warnings, [&](const io::WarningHandler& warn) {
    io::ReadOptions options{linear, tets_only, region_field, warn, {}, mesh_only};
    for (const auto& [name, kind] : kinds) {
      if (kind == FieldKind::extensive) options.extensive.push_back(name);
    }
    MeshData mesh = io::read_mesh(path, options);
    set_kinds(mesh, kinds);
    return Held(std::move(mesh));
  });
}

void write_mesh(const Path& path, const Held<MeshStream>& mesh, bool ascii, bool compress,
                io::GmshVersion version, nb::list warnings) {
  noting(warnings, [&](const io::WarningHandler& warn) {
    io::write_mesh(path, std::move(*mesh), {ascii, compress, version, warn});
    return true;
  });
}

auto read_points(const Path& path, const std::vector<std::string>& columns, nb::list warnings) {
  return noting(warnings, [&](const io::WarningHandler& warn) {
    io::PointCloud cloud = io::read_points(path, {columns, warn});
    std::vector<std::tuple<std::string, std::vector<std::string>>> labels;
    labels.reserve(cloud.labels.size());
    for (auto& [name, values] : cloud.labels) labels.emplace_back(name, std::move(values));
    return std::make_tuple(hand_over(std::move(cloud.points)), hand_over(std::move(cloud.fields)),
                           std::move(labels), hand_over(std::move(cloud.lines)));
  });
}

void bind_files(nb::module_& module) {
  Py_AtExit(wait_for_daemon_threads);
  nb::enum_<io::GmshVersion>(module, "MshVersion")
      .value("2.2", io::GmshVersion::v2_2)
      .value("4.1", io::GmshVersion::v4_1);
  module.def("msh_version_of", io::gmsh_version_of, WithoutGil());
  module.def("read_mesh", read_mesh);
  module.def("write_mesh", write_mesh);
  module.def("read_points", read_points);
}

}  // namespace
}  // namespace tetrefine::python

NB_MODULE(_files, module) { tetrefine::python::bind_files(module); }
