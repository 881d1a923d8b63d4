#include "tetrefine/report.hpp"

#include <nlohmann/json.hpp>

#include "engine/job/common/words.hpp"

namespace tetrefine {
namespace {

using Json = nlohmann::ordered_json;

/// For a summary of counts, whose sum and range are whole numbers.
Json counts_to_json(const Summary& counts) {
  return {{"count", counts.count},
          {"sum", static_cast<std::size_t>(counts.sum)},
          {"min", static_cast<std::size_t>(counts.min)},
          {"max", static_cast<std::size_t>(counts.max)},
          {"mean", counts.mean()}};
}

Json figures_to_json(const CellStatistics& figures) {
  return {{"cells", figures.cells},
          {"volume", figures.volume.sum},
          {"min_volume", figures.volume.min},
          {"max_volume", figures.volume.max},
          {"min_quality", figures.quality.min},
          {"mean_quality", figures.quality.mean()},
          {"max_quality", figures.quality.max},
          {"min_dihedral_angle", figures.min_dihedral_angle},
          {"max_dihedral_angle", figures.max_dihedral_angle},
          {"quality_histogram", figures.quality_histogram}};
}

Json regions_to_json(const Report& report) {
  Json regions = Json::array();
  auto names = report.region_names();
  for (const auto& [tag, figures] : report.statistics.regions) {
    regions.push_back({{"tag", tag}, {"name", names[tag]}});
    regions.back().update(figures_to_json(figures));
  }
  return regions;
}

Json points_to_json(const Report::Points& given) {
  Json points = {{"total", given.receipts.size()}};
  for (std::size_t status = 0; status < point_status_count; ++status) {
    points[name_of(static_cast<PointStatus>(status))] = given.status_counts.at(status);
  }
  points["largest_move"] = given.largest_move;
  return points;
}

Json check_to_json(const Report::Check& check) {
  return {{"pieces", check.pieces},
          {"coincident_vertices", check.coincident_vertices.count},
          {"unused_vertices", check.unused_vertices.count},
          {"hanging_vertices", check.hanging_vertices.count},
          {"overlapping_cells", check.overlapping_cells.count}};
}

Json adaptation_to_json(const Report::Adaptation& adaptation) {
  const MetricFit& fit = adaptation.fit;
  return {{"unit_edges", fit.unit_edges()},           {"min_length", fit.length.min},
          {"mean_length", fit.length.mean()},         {"max_length", fit.length.max},
          {"length_histogram", fit.length_histogram}, {"min_quality", fit.quality.min},
          {"mean_quality", fit.quality.mean()},       {"sweeps", adaptation.sweeps}};
}

Json surface_to_json(const Report::Surface& surface) {
  const auto by_tag = [](const std::map<std::int32_t, double>& volumes) {
    Json listed = Json::object();
    for (const auto& [tag, volume] : volumes) listed[std::to_string(tag)] = volume;
    return listed;
  };
  return {{"patches", surface.patches},
          {"ridges", surface.ridges},
          {"tolerance", surface.tolerance},
          {"largest_gap", surface.largest_gap},
          {"stranded_vertices", surface.stranded_vertices},
          {"volumes_before", by_tag(surface.volumes_before)},
          {"volumes", by_tag(surface.volumes)}};
}

Json steps_to_json(const std::vector<Report::Step>& records) {
  Json steps = Json::array();
  for (const Report::Step& step : records) {
    steps.push_back({{"name", step.name},
                     {"cells_before", step.cells_before},
                     {"cells_after", step.cells_after},
                     {"rounds", step.rounds.size()},
                     {"children_per_parent", counts_to_json(step.children_per_parent)},
                     {"seconds", step.seconds}});
  }
  return steps;
}

Json rounds_to_json(const std::vector<Report::Step>& steps) {
  Json rounds = Json::array();
  for (const Report::Step& step : steps) {
    for (const RoundStatistics& round : step.rounds) {
      rounds.push_back({{"step", step.name},
                        {"candidates", round.candidates},
                        {"winners", round.winners},
                        {"bucket_size", counts_to_json(round.bucket_size)}});
    }
  }
  return rounds;
}

Json shortfall_to_json(const Report::Shortfall& shortfall) {
  Json first_cells = Json::array();
  for (std::size_t at = 0; at < shortfall.centroids.size(); ++at) {
    const auto& [x, y, z] = shortfall.centroids[at];
    first_cells.push_back({{"cell", shortfall.cells[at]}, {"centroid", {x, y, z}}});
  }
  return {{"step", shortfall.step},
          {"cells", shortfall.count()},
          {"cause", shortfall.reached_max_cells ? "max_cells" : "cannot_split"},
          {"first_cells", first_cells}};
}

}  // namespace

std::map<std::int32_t, std::string> Report::region_names() const {
  return job::names_of_regions(input.groups);
}

std::string Report::json() const {
  Json all = {
      {"version", version()},
      {"backend", job::spelled(backend)},
      {"device", device},
      {"input", {{"file", input.file}, {"vertices", input.vertices}, {"cells", input.elements[3]}}},
      {"vertices", vertices},
      {"order", order}};
  all.update(figures_to_json(statistics.whole));
  all["boundary_area"] = statistics.boundary_area;
  all["regions"] = regions_to_json(*this);
  all["materials"] = input.materials;
  if (welded_vertices) all["welded_vertices"] = *welded_vertices;
  if (taken_fields) {
    all["fields_from"] = {{"point_fields", taken_fields->point_fields},
                          {"cell_fields", taken_fields->cell_fields},
                          {"matched_vertices", taken_fields->matched_vertices},
                          {"largest_distance", taken_fields->largest_distance}};
  }
  if (check) all["check"] = check_to_json(*check);
  if (points) all["points"] = points_to_json(*points);
  if (marked_cells) all["marked_cells"] = *marked_cells;
  if (removed_vertices) all["removed_vertices"] = *removed_vertices;
  if (improvement) {
    all["improvement"] = {{"aim", improvement->aim},
                          {"min_quality_before", improvement->min_quality_before},
                          {"cells_under_aim", improvement->cells_under_aim}};
  }
  if (adaptation) all["adaptation"] = adaptation_to_json(*adaptation);
  for (const auto& [shape, count] : other_cells) all["other_cells"][job::name_of(shape)] = count;
  if (!periodic_pairs.empty()) all["periodic_pairs"] = periodic_pairs;
  if (doubled_faces > 0) all["doubled_faces"] = doubled_faces;
  if (input.has_frozen_parts) all["held_cells"] = held_cells;
  for (const auto& [region, before, height] : changed_walls)
    all["changed_walls"] += {{"tag", region}, {"height_before", before}, {"height", height}};
  if (surface) all["surface"] = surface_to_json(*surface);
  all["unmet"] = Json::array();
  for (const Shortfall& shortfall : shortfalls) all["unmet"] += shortfall_to_json(shortfall);
  all["steps"] = steps_to_json(steps);
  all["rounds"] = rounds_to_json(steps);
  all["seconds"] = {{"read", seconds.read},
                    {"start", seconds.start},
                    {"engine", seconds.engine},
                    {"write", seconds.write}};
  all["peak_bytes"] = peak_bytes;
  // Names come from files in any encoding. Bytes that are not UTF-8 become U+FFFD.
  return all.dump(/*indent=*/2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tetrefine
