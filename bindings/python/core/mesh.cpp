// All that a mesh does, apart from its steps. Python copies a view before the mesh can change.

#include "../../point_groups.hpp"
#include "keywords.hpp"
#include "records.hpp"

namespace tetrefine::python {
namespace {

Held<Mesh> make_mesh(const Held<Context>& context, const MatrixView& vertices,
                     const MatrixView& cells, Keywords tags) {
  auto arrays = read_options<bindings::MeshInput>(tags);
  arrays.vertices = vertices;
  arrays.cells = cells;
  const GilReleased released;
  return Held(bindings::make_mesh(*context, arrays));
}

Held<Mesh> from_host(const Held<Context>& context, const decltype(hand_over(MeshData()))& host) {
  MeshData data;
  take_back(host, data);
  return Held(Mesh(*context, data));
}

Held<Mesh> from_data(const Held<Context>& context, const Held<MeshData>& data) {
  return Held(Mesh(*context, *data));
}

/// Its groups, whether it has a deck, and how many points, lines, triangles and other cells.
auto outline(const Held<Mesh>& mesh) {
  MeshData rest = MeshStream(*mesh).rest;
  std::size_t others = 0;
  for (const OtherCells& block : rest.others) others += block.size();
  return std::tuple(
      hand_over(std::move(rest.groups)), rest.provenance.deck != nullptr,
      std::tuple(rest.element_count(0), rest.element_count(1), rest.element_count(2), others));
}

Block error_metric(const Held<Mesh>& mesh, const std::vector<MatrixView>& fields,
                   Keywords keywords) {
  const auto options = read_options<ErrorMetricOptions>(keywords);
  const GilReleased released;
  return hand_over(fields.size() == 1 ? mesh->error_metric(fields[0], options)
                                      : mesh->joint_error_metric(fields, options));
}

void bind_arrays(Class<Mesh>& mesh) {
  mesh.def("vertex_count", &Mesh::vertex_count);
  mesh.def("cell_count", &Mesh::cell_count);
  mesh.def("order", &Mesh::order);
  mesh.def("vertices", &Mesh::vertices);
  mesh.def("cells", &Mesh::cells);
  mesh.def("cell_nodes", bindings::cell_nodes);
  mesh.def("neighbours", &Mesh::neighbours);
  mesh.def("cell_regions", &Mesh::cell_regions);
  mesh.def("cell_volumes", &Mesh::cell_volumes);
  mesh.def("cell_qualities", &Mesh::cell_qualities);
  mesh.def("surface_faces", &Mesh::surface_faces);
  mesh.def("to_host", &Mesh::to_host);
  mesh.type.def(
      "to_data", [](const Held<Mesh>& self) { return Held(self->to_host()); }, WithoutGil());
  mesh.def("to_stream", [](Mesh& self) { return MeshStream(self); });
  mesh.type.def("outline", outline, WithoutGil());
  mesh.def("inserted_vertices", [](Mesh& self) { return self.to_host().inserted_vertices; });
  mesh.def("release_inserted", &Mesh::release_inserted);
  mesh.def<std::string>("group_vertices", [](Mesh& self, const std::string& name) {
    return bindings::group_vertices(self.to_host(), name);
  });
  mesh.def<MatrixView>("move_vertices", &Mesh::move_vertices);
}

using Motion = decltype(hand_over(Period()));

auto periods(const Held<Mesh>& mesh) {
  std::vector<std::tuple<Motion, Block>> list;
  for (const Period& period : mesh->periods()) {
    list.emplace_back(hand_over(period), hand_over(bindings::pairs_of(mesh->context(), period)));
  }
  return list;
}

void bind_constraints(Class<Mesh>& mesh) {
  mesh.def<Motion>("add_period", [](Mesh& self, const Motion& motion) {
    Period period;
    take_back(motion, period);
    self.add_period(period);
  });
  mesh.type.def("periods", periods, WithoutGil());
  mesh.def("doubled_faces", &Mesh::doubled_faces);
  mesh.def<std::vector<std::string>>("freeze", &Mesh::freeze);
}

void bind_fields(Class<Mesh>& mesh) {
  mesh.def<Domain, std::string>("field", &Mesh::field);
  mesh.def<Domain, std::string, MatrixView, FieldKind>("set_field", &Mesh::set_field);
  mesh.def<Domain, std::string, FieldKind>("set_field_kind", &Mesh::set_field_kind);
  mesh.def<Domain, std::string>("field_kind", &Mesh::field_kind);
  mesh.def<Domain, std::string>("remove_field", &Mesh::remove_field);
  mesh.def<Domain>("field_names", &Mesh::field_names);
  mesh.def<Held<MeshData>>("fields_from",
                           [](Mesh& self, const auto& other) { return self.fields_from(*other); });
}

template <class Values>
void bind_marks(Class<Mesh>& mesh) {
  using Mark = Array<std::uint8_t> (Mesh::*)(const Values&, double) const;
  mesh.def<Values, double>("mark_top", Mark{&Mesh::mark_top});
  mesh.def<Values, double>("mark_bulk", Mark{&Mesh::mark_bulk});
}

void bind_queries(Class<Mesh>& mesh) {
  mesh.def<std::string>("mark_where", &Mesh::mark_where);
  bind_marks<std::string>(mesh);
  bind_marks<MatrixView>(mesh);
  mesh.def<MatrixView, std::optional<double>>("locate", &Mesh::locate);
  mesh.def<MatrixView>("locate_nearest", &Mesh::locate_nearest);
  mesh.def<Held<PointLocations>, Domain, MatrixView>(
      "sample", [](Mesh& self, const auto& points, Domain domain, const MatrixView& values) {
        return self.sample(*points, domain, values);
      });
  mesh.def<MatrixView>("sum_at_vertices", &Mesh::sum_at_vertices);
  mesh.def<MatrixView, MatrixView>("mean_at_vertices", &Mesh::mean_at_vertices);
  mesh.type.def("error_metric", error_metric);
  mesh.def("statistics", &Mesh::statistics);
  mesh.def("region_volumes", &Mesh::region_volumes);
  mesh.def("surface_fit", &Mesh::surface_fit);
  mesh.def("check", &Mesh::check);
  mesh.def("validate", &Mesh::validate);
  mesh.def("start_history", &Mesh::start_history);
  mesh.def("history", &Mesh::history);
  mesh.def("recover_transfer", &Mesh::recover_transfer);
}

}  // namespace

void bind_mesh(nb::module_& module) {
  nb::enum_<Domain>(module, "Domain")
      .value("vertices", Domain::vertices)
      .value("cells", Domain::cells);

  Class<PointLocations> locations{{module, "Locations"}};
  locations.def("cells", &PointLocations::cells);
  locations.def("weights", &PointLocations::weights);

  Class<Mesh> mesh{{module, "Mesh"}};
  mesh.type.def_static("make", make_mesh).def_static("from_host", from_host, WithoutGil());
  mesh.type.def_static("from_data", from_data, WithoutGil());
  bind_arrays(mesh);
  bind_constraints(mesh);
  bind_fields(mesh);
  bind_queries(mesh);
}

}  // namespace tetrefine::python
