// The parts of `MeshData` that are types of their own in Python.

#include <filesystem>

#include <nanobind/stl/filesystem.h>

#include "binding.hpp"

namespace tetrefine::python {
namespace {

using Paths = std::vector<std::filesystem::path>;
using Pickled = std::tuple<Paths, std::vector<std::string>, std::int64_t, std::int64_t, bool,
                           StoredType, std::size_t, std::string, decltype(Provenance::tag_names)>;

Pickled pickle(const Provenance& given) {
  if (given.deck) {
    throw nb::type_error(
        "cannot pickle a mesh that has a deck: write it to an .inp file, or read it with "
        "mesh_only=True");
  }
  return {Paths(given.files.begin(), given.files.end()),
          given.left_out,
          given.highest_vertex_number,
          given.highest_element_number,
          given.numbers_are_positions,
          given.region_stored_as,
          given.cloud_vertices,
          given.grid_name,
          given.tag_names};
}

void unpickle(Provenance& place, const Pickled& pickled) {
  Provenance& made = *new (&place) Provenance;
  Paths files;
  std::tie(files, made.left_out, made.highest_vertex_number, made.highest_element_number,
           made.numbers_are_positions, made.region_stored_as, made.cloud_vertices, made.grid_name,
           made.tag_names) = pickled;
  made.files.assign(files.begin(), files.end());
}

}  // namespace

void bind_data(nb::module_& module) {
  nb::enum_<CellShape>(module, "Shape")
      .value("line", CellShape::line)
      .value("triangle", CellShape::triangle)
      .value("quad", CellShape::quadrangle)
      .value("tetra", CellShape::tetrahedron)
      .value("pyramid", CellShape::pyramid)
      .value("wedge", CellShape::prism)
      .value("hexahedron", CellShape::hexahedron);
  nb::enum_<FieldKind> kinds(module, "Kind");
  for (std::size_t i = 0; i < field_kind_names.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
    kinds.value(field_kind_names.at(i).data(), static_cast<FieldKind>(i));
  }
  nb::enum_<StoredType> types(module, "StoredType");
  int code = 0;
  for (const char* name : {"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
                           "float32", "float64"}) {
    types.value(name, static_cast<StoredType>(code++));
  }

  nb::class_<Provenance>(module, "Provenance")
      .def_prop_ro("has_deck", [](const Provenance& self) { return self.deck != nullptr; })
      .def("__deepcopy__", [](const Provenance& self, nb::handle /*memo*/) { return self; })
      .def("__getstate__", pickle)
      .def("__setstate__", unpickle);
  // These only pass between this module and that of the files.
  const nb::class_<Held<MeshData>> data(module, "Data");
  const nb::class_<Held<MeshStream>> stream(module, "Stream");
}

}  // namespace tetrefine::python
