#include "summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>
#include <vector>

#include "console.hpp"
#include "engine/job/common/rules.hpp"
#include "engine/job/common/words.hpp"

namespace tetrefine::app {
namespace {

using fmt::group_digits;
using job::counted;

/// Of a longer list of rounds, only this many at each end are shown.
constexpr std::size_t rounds_at_each_end = 4;

std::string labelled(std::string_view label, std::string_view text) {
  return fmt::format("{:<10}{}\n", label, text);
}

std::string range_of_counts(const Summary& counts) {
  if (counts.min == counts.max) return fmt::format("{:.0f}", counts.min);
  return fmt::format("{:.0f} to {:.0f}, mean {:.2f}", counts.min, counts.max, counts.mean());
}

std::string describe_input(const Report::Input& input) {
  constexpr std::array nouns{"point", "line", "triangle", "cell"};
  std::string text =
      fmt::format("{}: {}", printable(input.file),
                  counted(input.vertices, input.elements[3] == 0 ? "point" : "vertex"));
  for (std::size_t dimension = nouns.size(); dimension-- > 0;) {
    const std::size_t count = input.elements.at(dimension);
    if (count > 0) text += ", " + counted(count, nouns.at(dimension));
  }
  return labelled("input", text);
}

std::string describe_materials(const std::vector<std::string>& fields) {
  if (fields.empty()) return {};
  return labelled("materials", printable(fmt::format(
                                   "{}: borders stay where they are; --blend FIELD releases one",
                                   fmt::join(fields, ", "))));
}

std::string describe_taken_fields(const Job& job, const TakenFields& taken) {
  std::vector<std::string> names = taken.point_fields;
  for (const std::string& name : taken.cell_fields) names.push_back(name + " (cells)");
  std::string text = fmt::format("{} from {}", fmt::join(names, ", "), job.fields_from->string());
  if (taken.matched_vertices > 0)
    text += "; node by node at " + counted(taken.matched_vertices, "vertex");
  if (taken.largest_distance > 0)
    text += fmt::format("; vertices lie up to {:.3g} outside it", taken.largest_distance);
  return labelled("fields", printable(text));
}

std::string describe_backend(const Report& report) {
  const std::string& reason = report.why_not_gpu;
  return labelled("back end", fmt::format("{} ({}){}{}", job::spelled(report.backend),
                                          report.device, reason.empty() ? "" : "; ", reason));
}

std::string describe_points(const Report::Points& points) {
  std::vector<std::string> counts;
  for (std::size_t status = 0; status < point_status_count; ++status) {
    counts.push_back(fmt::format("{} {}", group_digits(points.status_counts.at(status)),
                                 name_of(static_cast<PointStatus>(status))));
  }
  const std::string moves =
      points.largest_move == 0
          ? "no point was moved"
          : fmt::format("moved or merged by {:.3g} at most", points.largest_move);
  return labelled("points", fmt::format("{}: {}", group_digits(points.receipts.size()),
                                        fmt::join(counts, ", "))) +
         labelled("", moves);
}

std::string tabulate_rounds(const std::vector<RoundStatistics>& rounds) {
  const auto row = [](const auto&... columns) {
    return fmt::format("{:>15}{:>13}{:>13}  {}\n", columns...);
  };
  std::string table = row("round", "candidates", "winners", "bucket size");
  for (std::size_t at = 0; at < rounds.size(); ++at) {
    if (at == rounds_at_each_end && rounds.size() > 2 * rounds_at_each_end + 1) {
      table += row("...", "...", "...", "...");
      at = rounds.size() - rounds_at_each_end;
    }
    const auto& [candidates, winners, bucket_size] = rounds[at];
    table +=
        row(at + 1, group_digits(candidates), group_digits(winners), range_of_counts(bucket_size));
  }
  return table;
}

/// The last bin comes first. A bin that has anything has a bar, so that a few bad cells show.
std::string draw_histogram(const char* measure, const char* items,
                           std::span<const std::size_t> bins,
                           const std::function<std::string(double)>& range_of_bin) {
  constexpr std::size_t longest_bar = 50;
  const std::size_t fullest = std::max<std::size_t>(1, std::ranges::max(bins));
  std::string chart = fmt::format("{:<10}{:>13}\n", measure, items);
  for (std::size_t bin = bins.size(); bin-- > 0;) {
    const std::string bar((bins[bin] * longest_bar + fullest - 1) / fullest, '#');
    chart += fmt::format("{:<12}{:>11}{}{}\n", range_of_bin(static_cast<double>(bin)),
                         group_digits(bins[bin]), bar.empty() ? "" : "  ", bar);
  }
  return chart;
}

std::string draw_qualities(const CellStatistics& figures) {
  return draw_histogram("quality", "cells", figures.quality_histogram, [](double bin) {
    return fmt::format("{:.1f} to {:.1f}", bin / 10, (bin + 1) / 10);
  });
}

std::string describe_fit(const MetricFit& fit) {
  const auto range_of_bin = [&](double bin) {
    const double end = std::exp2((bin - 3) / 2);
    const double start = end / std::numbers::sqrt2;
    if (bin == 0) return fmt::format("under {:.2f}", end);
    if (bin + 1 == static_cast<double>(fit.length_histogram.size()))
      return fmt::format("over {:.2f}", start);
    return fmt::format("{:.2f} to {:.2f}", start, end);
  };
  return labelled("fit", fmt::format("{:.1f}% of the edges are 0.71 to 1.41 times as long as "
                                     "asked; all are {:.2g} to {:.3g}",
                                     100 * fit.unit_edges(), fit.length.min, fit.length.max)) +
         labelled("", fmt::format("quality in the metric: least {:.2g}, mean {:.2f}",
                                  fit.quality.min, fit.quality.mean())) +
         "\n" + draw_histogram("length", "edges", fit.length_histogram, range_of_bin);
}

std::string describe_effect(const Report::Step& step, const Report& report) {
  if (step.name == "adapt") return counted(report.adaptation->sweeps, "sweep");
  if (step.name == "cut") return "an interface between two groups";
  if (step.name == "coarsen") return counted(*report.removed_vertices, "vertex") + " removed";
  if (step.name != "improve") {
    return "children for each parent: " + range_of_counts(step.children_per_parent);
  }
  const auto& [aim, least_before, cells_under_aim] = *report.improvement;
  return fmt::format("least quality {:.3g} to {:.3g}; {} left under {}", least_before,
                     report.statistics.whole.quality.min, counted(cells_under_aim, "cell"), aim);
}

std::string describe_step(const Report::Step& step, const Report& report) {
  if (step.name == "renumber") return labelled(step.name, "nodes and cells along a Hilbert curve");
  std::string text = fmt::format("{} in {}", counted(step.cells_after, "cell"),
                                 counted(step.rounds.size(), "round"));
  if (step.cells_before > 0) {
    text = fmt::format("{} to {}; {}", group_digits(step.cells_before), text,
                       describe_effect(step, report));
  }
  if (step.name == "adapt") return labelled(step.name, text) + describe_fit(report.adaptation->fit);
  return labelled(step.name, text) + (step.rounds.empty() ? "" : tabulate_rounds(step.rounds));
}

std::string tabulate_regions(const Report& report) {
  // Names come last, since their width on a terminal is unknown.
  const auto row = [](const auto&... columns) {
    return fmt::format("{:>6}{:>13}{:>14}{:>13}{:>6}{:>14}{:>8}{}\n", columns...);
  };
  const auto figures_row = [&](const auto& tag, const CellStatistics& figures,
                               const std::string& name) {
    return row(tag, group_digits(figures.cells), fmt::format("{:.7g}", figures.volume.sum),
               fmt::format("{:.3g}", figures.quality.min),
               fmt::format("{:.2f}", figures.quality.mean()),
               fmt::format("{:.3g}", figures.min_dihedral_angle),
               fmt::format("{:.1f}", figures.max_dihedral_angle),
               name.empty() ? "" : "  " + printable(name));
  };

  std::string table =
      row("region", "cells", "volume", "quality min", "mean", "dihedral min", "max", "  name");
  auto names = report.region_names();
  for (const auto& [tag, figures] : report.statistics.regions) {
    table += figures_row(tag, figures, names[tag]);
  }
  if (report.statistics.regions.size() > 1) {
    table += figures_row("all", report.statistics.whole, "");
  }
  return table;
}

std::string describe_surface(const Report& report) {
  if (!report.surface) return {};
  const Report::Surface& surface = *report.surface;
  std::string text = labelled(
      "surface",
      std::isinf(surface.tolerance)
          ? fmt::format("the input's own curved faces; the largest gap to them is {:.3g}",
                        surface.largest_gap)
          : fmt::format("{} and {}; the largest gap is {:.3g}, and the tolerance {:.3g}",
                        counted(surface.patches, "patch"), counted(surface.ridges, "ridge"),
                        surface.largest_gap, surface.tolerance));
  const auto describe_change = [&](const std::string& part, double before, double after) {
    text += labelled(
        "", fmt::format("the volume of {} went from {:.7g} to {:.7g}, by {:+.3f}%", part, before,
                        after, std::round(1e5 * (after / before - 1)) / 1e3 + 0.0));
  };
  // A cut makes new regions of the cells that were in none.
  double unmatched = 0;
  auto names = report.region_names();
  for (const auto& [tag, volume] : surface.volumes) {
    const std::string name = printable(names[tag]);
    if (surface.volumes_before.contains(tag)) {
      describe_change(name.empty() ? fmt::format("region {}", tag) : name,
                      surface.volumes_before.at(tag), volume);
    } else {
      unmatched += volume;
    }
  }
  if (unmatched > 0 && surface.volumes_before.contains(0))
    describe_change("the cut's sides", surface.volumes_before.at(0), unmatched);
  return text;
}

/// A line for each kind of finding of which there are any.
std::vector<std::string> list_findings(const Report::Check& check) {
  std::vector<std::string> lines;
  if (check.pieces > 1) lines.push_back(counted(check.pieces, "piece") + " that share no face");
  const auto add = [&](const Report::Finding& found, const char* noun, const char* meaning) {
    if (found.count == 0) return;
    lines.push_back(fmt::format("{}, {}: {}", counted(found.count, noun), meaning, found.examples));
  };
  add(check.coincident_vertices, "coincident vertex", "at the place of an earlier one");
  add(check.unused_vertices, "unused vertex", "in no cell");
  add(check.hanging_vertices, "hanging vertex", "on a face or an edge of another cell");
  add(check.overlapping_cells, "overlapping cell", "whose common volume counts more than once");
  return lines;
}

std::string describe_result(const Report& report) {
  const std::vector<std::string> findings = list_findings(report.check.value_or(Report::Check()));
  std::string text = labelled(
      "result",
      fmt::format("a {}{}mesh of {} and {}, with boundary area {:.7g}",
                  findings.empty() ? "valid " : "", report.order == 2 ? "second-order " : "",
                  counted(report.vertices, "vertex"),
                  counted(report.statistics.whole.cells, "cell"), report.statistics.boundary_area));
  if (!report.check) return text;
  text += labelled("check", findings.empty() ? "one piece, and nothing amiss"
                                             : "each cell is valid, but the mesh has");
  for (const std::string& finding : findings) text += labelled("", finding);
  return text;
}

/// Welding mends neither hanging vertices nor overlap.
std::string suggest_welding(const Report& report) {
  const std::optional<Report::Check>& found = report.check;
  if (!found || found->coincident_vertices.count == 0) return {};
  if (found->hanging_vertices.count > 0 || found->overlapping_cells.count > 0) return {};
  return labelled(
      "hint",
      "unless the mesh is meant to have a crack or a contact, --weld merges coincident nodes");
}

/// Speaks only if fracture made enough of the cells to be the cause of a low mean quality.
std::string suggest_delaunay(const Job& job, const Report& report) {
  constexpr double low_quality = 0.5;
  const auto step = std::ranges::find(report.steps, "insert", &Report::Step::name);
  if (job.adapt || job.insertion.delaunay || step == report.steps.end()) return {};
  const bool made_many = step->cells_after - step->cells_before > step->cells_before / 4;
  const double quality = report.statistics.whole.quality.mean();
  if (!made_many || quality >= low_quality) return {};
  const std::string hint = fmt::format(
      "fracture left a mean quality of {:.2f}; --delaunay usually gives better cells", quality);
  return labelled("hint", hint) +
         (job.improve ? "" : labelled("", "--improve raises the worst cells' quality"));
}

std::string suggest_adapting(const Job& job, const Report& report) {
  const auto& bins = report.statistics.whole.quality_histogram;
  const std::size_t poor = bins[0] + bins[1] + bins[2];
  if (job.adapt || poor == 0 || !(job.insert || job::has_target(job))) return {};
  return labelled("hint",
                  fmt::format("{} under quality 0.3; --adapt remeshes into well-shaped ones",
                              counted(poor, "cell")));
}

std::string suggest_curving(const Job& job, const Report& report) {
  if (report.surface && (job.adapt || job::has_target(job)) && report.met_targets() &&
      report.surface->largest_gap > 2 * report.surface->tolerance)
    return labelled("hint",
                    "the tolerance is missed where a patch is rough or sharp, or was cut from too "
                    "coarse cells");
  if (!report.refined_facets) return {};
  return labelled("hint",
                  "the surface looks curved, but new vertices stayed on its facets; --curved "
                  "follows the curve");
}

std::string describe_kept_parts(const Report& report) {
  std::string text;
  std::vector<std::string> counts;
  for (const auto& [shape, count] : report.other_cells)
    counts.push_back(counted(count, job::name_of(shape)));
  if (!counts.empty()) text += labelled("carried", fmt::format("{}", fmt::join(counts, ", ")));
  if (report.held_cells > 0)
    text += labelled("frozen", counted(report.held_cells, "cell") +
                                   " beside frozen parts cannot be split to the target");
  if (!report.periodic_pairs.empty())
    text += labelled("periodic", fmt::format("the sides match in {} pairs of vertices",
                                             fmt::join(report.periodic_pairs, ", ")));
  if (report.doubled_faces > 0 && !report.steps.empty())
    text += labelled("cracks", counted(report.doubled_faces, "face") +
                                   " of the input coincide with another, and go on matching");
  return text;
}

std::string suggest_pinning(const Report& report) {
  std::string text;
  for (const auto& [region, before, height] : report.changed_walls) {
    text += labelled(
        "hint",
        region == 0
            ? fmt::format("the first cells on the boundary were {:.3g} high, and are {:.3g}; --pin "
                          "keeps a boundary layer",
                          before, height)
            : fmt::format(
                  "the first cells on surface {0} were {1:.3g} high, and are {2:.3g}; --pin "
                  "'distance(\"surface {0}\") < H' keeps a boundary layer of thickness H",
                  region, before, height));
  }
  return text;
}

std::string describe_files(const Job& job) {
  std::vector<std::string> names(job.outputs.begin(), job.outputs.end());
  if (job.point_map) names.push_back(*job.point_map);
  if (job.report) names.push_back(*job.report);
  if (job.rounds) names.push_back(*job.rounds);
  if (names.empty()) return {};
  return labelled("wrote", printable(fmt::format("{}", fmt::join(names, ", "))));
}

std::string describe_cost(const Report& report) {
  const auto& [read, start, engine, write] = report.seconds;
  return labelled(
      "cost",
      fmt::format("read {:.3f} s, start {:.3f} s, engine {:.3f} s, write {:.3f} s; "
                  "engine memory {:.1f} MB",
                  read, start, engine, write, static_cast<double>(report.peak_bytes) / 1e6));
}

}  // namespace

std::string summarize(const Job& job, const Report& report) {
  std::string text = describe_input(report.input) + describe_materials(report.input.materials) +
                     describe_backend(report);
  if (report.welded_vertices)
    text += labelled("weld", counted(*report.welded_vertices, "vertex") + " merged into others");
  if (report.taken_fields) text += describe_taken_fields(job, *report.taken_fields);
  if (report.points) text += describe_points(*report.points);
  for (const Report::Step& step : report.steps) {
    if (step.name == "mark") text += labelled("marked", counted(*report.marked_cells, "cell"));
    text += describe_step(step, report);
  }
  text +=
      fmt::format("\n{}\n{}\n", tabulate_regions(report), draw_qualities(report.statistics.whole));
  return text + describe_surface(report) + describe_kept_parts(report) + describe_result(report) +
         suggest_pinning(report) + suggest_welding(report) + suggest_curving(job, report) +
         suggest_delaunay(job, report) + suggest_adapting(job, report) + describe_files(job) +
         describe_cost(report);
}

std::string describe_stranded(const Report::Surface& surface) {
  std::string text = counted(surface.stranded_vertices, "vertex") +
                     " could not reach the surface without crushing a cell:";
  for (const Point& place : surface.stranded_places) text += "\n" + job::spelled(place);
  return text + job::and_more(surface.stranded_vertices);
}

std::string describe(const Report::Shortfall& shortfall) {
  const auto& [step, reached_max_cells, cells, centroids, elsewhere] = shortfall;
  std::string text =
      fmt::format("{} {} the target of the {} step", counted(shortfall.count(), "cell"),
                  shortfall.count() == 1 ? "misses" : "miss", step);
  if (reached_max_cells) return text + ", because --max-cells was reached";

  text += ", because an edge is too short or a cell too thin to split:";
  for (std::size_t at = 0; at < centroids.size(); ++at) {
    text += fmt::format("\ncell {} at {}", cells[at], job::spelled(centroids[at]));
  }
  return text + job::and_more(shortfall.count());
}

}  // namespace tetrefine::app
