#include "engine/job/inputs/inputs.hpp"

#include <algorithm>
#include <set>

#include "engine/job/common/errors.hpp"
#include "engine/job/common/words.hpp"
#include "engine/job/outputs/outputs.hpp"

namespace tetrefine::job {
namespace {

using FieldLists = std::vector<std::vector<Field>*>;

void set_kind(const FieldLists& lists, const std::string& name, FieldKind kind,
              const char* asked_by) {
  std::set<std::string> known;
  for (std::vector<Field>* fields : lists) {
    for (Field& field : *fields) {
      if (field.name == name) field.kind = kind;
      if (!serves_deck(field.name)) known.insert(field.name);
    }
  }
  if (known.contains(name)) return;
  const std::string list =
      known.empty() ? "no fields" : fmt::format("'{}'", fmt::join(known, "', '"));
  throw InvalidInput(
      {"", asked_by, fmt::format(": there is no field '{}'. The input has {}", name, list)});
}

void set_kinds(const Job& job, const FieldLists& lists) {
  for (const auto& name : job.blend) set_kind(lists, name, FieldKind::blended, "blend");
  for (const auto& name : job.reading.extensive) {
    set_kind(lists, name, FieldKind::extensive, "extensive");
  }
}

FieldLists field_lists_of(MeshData& mesh) {
  FieldLists lists{&mesh.point_fields};
  for (int dimension = 3; dimension >= 0; --dimension)
    lists.push_back(&mesh.elements(dimension).fields);
  for (OtherCells& block : mesh.others) lists.push_back(&block.elements.fields);
  return lists;
}

io::PointCloud read_points(const Job& job, const std::filesystem::path& path) {
  job.on_progress("reading " + path.string());
  io::PointOptions options = job.point_reading;
  options.numbers_as_labels = job.point_map.has_value();
  return io::read_points(path, options);
}

}  // namespace

MeshData read_mesh(const Job& job) {
  job.on_progress("reading " + job.input.string());
  MeshData mesh = io::read_mesh(job.input, job.reading);
  check_replacements(job, mesh.provenance);
  if (job.renumber && mesh.provenance.deck) {
    fail<InvalidJob>({option("renumber"),
                      " would spoil the cards of " + job.input.string() +
                          ", which name nodes and elements by number.\nWith ",
                      option("mesh_only"), " its mesh and sets are written without them"});
  }
  if (job.release_inserted) mesh.inserted_vertices.clear();
  return mesh;
}

void set_kinds(const Job& job, MeshData& mesh) { set_kinds(job, field_lists_of(mesh)); }

void read_points_to_insert(const Job& job, Inputs& inputs) {
  if (!job.insert) return;
  inputs.cloud = read_points(job, *job.insert);
  if (inputs.cloud.points.empty()) job.on_warning(job.insert->string() + " holds no points");
  if (job.point_map) inputs.labels = columns_to_repeat(inputs.cloud);
}

Bounds bounds_of(const std::vector<Point>& points) {
  if (points.empty()) return {};
  Point low = points.front();
  Point high = low;
  for (const auto& [x, y, z] : points) {
    low = {std::min(low.x, x), std::min(low.y, y), std::min(low.z, z)};
    high = {std::max(high.x, x), std::max(high.y, y), std::max(high.z, z)};
  }
  return {low, high};
}

Inputs read_inputs(const Job& job) {
  Inputs inputs{.pins = job.pins};
  if (io::is_point_file(job.input)) {
    io::PointCloud& cloud = inputs.bare_cloud.emplace(read_points(job, job.input));
    inputs.bounds = bounds_of(cloud.points);
    if (job.point_map && !job.insert) inputs.labels = columns_to_repeat(cloud);
  } else {
    inputs.mesh = read_mesh(job);
    inputs.bounds = bounds_of(inputs.mesh.vertices);
    inputs.coordinate_epsilon = inputs.mesh.coordinate_epsilon;
  }
  if (job.fields_from) {
    job.on_progress("reading " + job.fields_from->string());
    inputs.field_source = io::read_mesh(
        *job.fields_from,
        {.tets_only = job.reading.tets_only, .on_warning = job.on_warning, .mesh_only = true});
  }
  FieldLists lists = field_lists_of(inputs.mesh);
  std::ranges::copy(field_lists_of(inputs.field_source), std::back_inserter(lists));
  if (inputs.bare_cloud) lists.push_back(&inputs.bare_cloud->fields);
  set_kinds(job, lists);
  for (const std::string& wanted : job.pin_regions) {
    std::ranges::copy(regions_called(wanted, groups_of_cells(inputs.mesh), inputs.mesh.groups),
                      std::back_inserter(inputs.pins.regions));
  }
  read_points_to_insert(job, inputs);
  return inputs;
}

}  // namespace tetrefine::job
