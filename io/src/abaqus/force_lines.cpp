// Lines that give nodes their shares of a total: forces, fluxes, weights.

#include "abaqus/nodal_loads.hpp"
#include "abaqus/planner.hpp"
#include "abaqus/short_real.hpp"
#include "common/sets/pieces.hpp"

namespace tetrefine::io::abaqus {
namespace {

/// The forces of one line for a set, or of all the lines for single nodes, for one freedom.
struct ForceBatch {
  std::string keys;
  const Set* set = nullptr;
  NodalForces forces;
  std::vector<std::pair<Line*, Target>> lines;
};

using CoveredPiece = std::pair<LoadedPiece, Cover>;

std::vector<Index> nodes_in(const NodalForces& forces) {
  std::vector<Index> nodes;
  for (const auto& [node, force] : forces) nodes.push_back(node);
  return nodes;
}

/// Adds the connected pieces of one of a cover's lists. Other shapes than simplices are frozen, or
/// keep their nodes.
template <typename Element, typename NodesOf>
void add_pieces(const MeshData& mesh, int dimension, const Cover& cover,
                std::vector<Element> Cover::*list, NodesOf nodes_of,
                std::vector<CoveredPiece>& parts) {
  const std::vector<Element>& elements = cover.*list;
  Pieces pieces(elements.size());
  std::map<Index, Index> first_elements;
  const auto fits = [&](Index i) {
    return nodes_of(elements[i]).size() == mesh.nodes_per_element(dimension);
  };
  for (Index i = 0; i < elements.size(); ++i) {
    if (!fits(i)) continue;
    for (const Index node : nodes_of(elements[i]))
      pieces.join(i, first_elements.try_emplace(node, i).first->second);
  }
  std::map<Index, std::size_t> places;
  for (Index i = 0; i < elements.size(); ++i) {
    if (!fits(i)) continue;
    const auto [entry, is_new] = places.try_emplace(pieces.root_of(i), parts.size());
    if (is_new) parts.push_back({{mesh, dimension}, {}});
    parts[entry->second].first.elements.push_back(nodes_of(elements[i]));
    (parts[entry->second].second.*list).push_back(elements[i]);
  }
}

/// Their elements point into the mesh and the cover.
std::vector<CoveredPiece> find_parts(const MeshData& mesh, const Cover& cover) {
  std::vector<CoveredPiece> parts;
  add_pieces(
      mesh, 3, cover, &Cover::cells, [&](Index cell) { return element_nodes(mesh, 3, cell); },
      parts);
  add_pieces(
      mesh, 2, cover, &Cover::faces, [](const FaceNodes& face) { return face.all(); }, parts);
  add_pieces(
      mesh, 1, cover, &Cover::lines,
      [&](const LineNodes& line) { return std::span(line).first(mesh.nodes_per_element(1)); },
      parts);
  return parts;
}

/// What is needed to load the piece as it will be.
struct CarriedPiece {
  const Set* set;
  int dimension;
  std::string keys;
  Resultant resultant;
  /// Of the density. Empty for an even load.
  std::string field;
  /// By their numbers, the places of its nodes and their forces.
  std::map<std::int64_t, std::pair<Point, double>> before;

  void operator()(NewRows& rows) const {
    NewMesh& mesh = rows.mesh;
    const OutputSet found = mesh.find(*set);
    LoadedPiece piece{mesh.data, dimension};
    for (const GroupMembers& members : found.groups) {
      for (const Index element : members.elements)
        piece.elements.push_back(element_nodes(mesh.data, members.block, element));
    }
    NodalForces forces;
    std::map<Index, double> density;
    const Field::Reals* values = field.empty() ? nullptr : &mesh.reals(field);
    for (const Index node : mesh.listing.nodes_of(found)) {
      density[node] = values == nullptr ? 0 : value_at(*values, 1, node, 0);
      const auto old = before.find(mesh.listing.node_number(node));
      if (old != before.end() && old->second.first == mesh.data.vertices[node])
        forces[node] = old->second.second;
    }
    if (density.empty())
      throw InvalidInput("the mesh has lost a group on which its deck has forces");
    if (forces.size() != density.size() || forces.size() != before.size())
      forces = forces_of(piece, density, resultant);
    const auto size_of = [](const auto& entry) { return std::abs(entry.second); };
    std::vector<std::pair<Index, double>> listed(forces.begin(), forces.end());
    const double largest = size_of(std::ranges::max(listed, {}, size_of));
    // CalculiX divides by the first weight of a coupling, and takes none of 0.
    const bool are_weights = keys.empty();
    if (are_weights) std::ranges::stable_sort(listed, std::greater(), size_of);
    for (const auto& [node, force] : listed) {
      // A force of 0 may replace that of an earlier step.
      const bool is_zero = std::abs(force) <= 1e-12 * largest;
      if (!is_zero || !are_weights)
        rows.add_node(node, keys + ", " + short_real(is_zero ? 0 : force).text);
    }
  }
};

void plan_batch(Planner& planner, ForceBatch& batch) {
  const MeshData& mesh = planner.model.mesh;
  Line& last_line = *batch.lines.back().first;
  bool has_moved = false;
  for (const Index node : nodes_in(batch.forces)) {
    const auto dropped = planner.model.edge_nodes.find(node);
    if (dropped == planner.model.edge_nodes.end()) continue;
    const double force = batch.forces.extract(node).mapped();
    for (const Index end : dropped->second) batch.forces[end] += force / 2;
    has_moved = true;
  }
  std::vector<Index> nodes = nodes_in(batch.forces);
  Cover cover;
  if (nodes.size() > 1) {
    CoverFinder& finder = planner.holdings.finder();
    nodes = finder.with_corners(nodes);
    const Set no_set;
    const Set& set = batch.set != nullptr ? *batch.set : no_set;
    cover = finder.find(
        nodes, set.noted_dimension().value_or(finder.fills_volume(nodes, set.is_solid) ? 3 : 2));
  }
  std::vector<CoveredPiece> parts = find_parts(mesh, cover);
  planner.forces.add(*last_line.card, batch.keys, nodes, !parts.empty());
  for (const auto& [line, target] : batch.lines) {
    line->is_replaced = !parts.empty() || batch.set != nullptr || has_moved;
    if (!line->is_replaced) planner.keep(*line, target, true);
  }
  if (!last_line.is_replaced) return;

  for (auto& [piece, own_cover] : parts) {
    // A node that two pieces share loads the first.
    NodalForces forces;
    for (const std::span<const Index> element : piece.elements) {
      for (const Index node : element) {
        const auto taken = batch.forces.extract(node);
        forces[node] += taken.empty() ? 0 : taken.mapped();
      }
    }
    std::set<const Card*> axes;
    for (const auto& [node, force] : forces)
      axes.insert(planner.local_axes.contains(node) ? planner.local_axes.at(node) : nullptr);
    if (axes.size() > 1 && last_line.card->keyword == "CLOAD")
      planner.deck.object(*last_line.card, "neighbours among its nodes differ in their *TRANSFORM");
    CarriedPiece carried{&planner.holdings.hold_cover(nodes_in(forces), std::move(own_cover)),
                         piece.dimension, batch.keys, resultant_of(piece, forces)};
    if (batch.set != nullptr) {
      // One force for a whole set means an even load, however unevenly its nodes lie.
      carried.resultant.moment = {};
    } else {
      NodeValues density{1};
      for (const auto& [node, value] : density_of(piece, forces)) {
        density.nodes.push_back(node);
        density.values.push_back(value);
        carried.before[mesh.vertex_numbers[node]] = {mesh.vertices[node], forces.at(node)};
      }
      carried.field = planner.holdings.hold_values(density, /*may_share=*/true);
    }
    last_line.rewrites.emplace_back(std::move(carried));
  }
  for (const auto& [node, force] : batch.forces) {
    planner.holdings.keep_node(*last_line.card, node);
    last_line.rewrites.emplace_back(
        [number = mesh.vertex_numbers[node], rest = batch.keys + ", " + short_real(force).text](
            NewRows& rows) { rows.add(true, rows.mesh.old_item(true, number), rest); });
  }
}

}  // namespace

void ForceHistory::add(const Card& card, const std::string& keys, std::vector<Index> nodes,
                       bool are_spread) {
  present_[{card.keyword, keys}].push_back({&card, std::move(nodes), are_spread});
}

void ForceHistory::remove_earlier(const Card& card) {
  std::erase_if(earlier_, [&](const auto& entry) { return entry.first.first == card.keyword; });
}

void ForceHistory::end_step(Deck& deck) {
  for (auto& [key, loads] : std::exchange(present_, {})) {
    std::vector<Load> active;
    for (Load& old : earlier_[key]) {
      const auto replaces = [&](const Load& load) {
        return std::ranges::includes(load.nodes, old.nodes);
      };
      if (std::ranges::any_of(loads, replaces)) continue;
      for (const Load& load : loads) {
        const auto is_loaded = [&](Index node) {
          return std::ranges::binary_search(load.nodes, node);
        };
        if (deck.objection || std::ranges::none_of(old.nodes, is_loaded)) continue;
        deck.object(*load.card, fmt::format("it replaces only a part of the load of line {}",
                                            old.card->place.line()));
      }
      active.push_back(std::move(old));
    }
    for (Load& load : loads) {
      if (load.is_spread) active.push_back(std::move(load));
    }
    earlier_[key] = std::move(active);
  }
}

void plan_forces(Planner& planner, Lines& lines, std::size_t keys) {
  // By the keys and, for a set, its line.
  std::map<std::pair<std::string, const Line*>, ForceBatch> batches;
  for (Line& line : lines) {
    Row row = line.row;
    const Target target = planner.read_target(row, true);
    if (target.members.empty()) continue;
    const std::string key = read_keys(row, keys);
    const bool is_set = !target.is_one_by_one() && target.members.size() > 1;
    // At a single node, the value may be a parameter.
    if (target.members.size() == 1 && Row(row).item().starts_with('<')) {
      planner.keep(line, target, true);
      continue;
    }
    const double force = row.real();
    ForceBatch& batch = batches
                            .try_emplace({key, is_set ? &line : nullptr},
                                         ForceBatch{key, is_set ? target.set : nullptr})
                            .first->second;
    for (const Index node : target.members) batch.forces[node] += force;
    batch.lines.emplace_back(&line, target);
  }
  for (auto& [key, batch] : batches) plan_batch(planner, batch);
}

}  // namespace tetrefine::io::abaqus
