#include "mpi/steps/passes.hpp"

#include <numeric>

#include "mpi/parts/arrays.hpp"
#include "mpi/ranks/partition.hpp"

namespace tetrefine::mpi {
namespace {

/// A rank's wish for the cells round a vertex. The greatest wins, and 0 is none.
using Claim = std::int64_t;

/// The rank with the fewest cells has the greatest, so that moving cuts evens them out.
std::vector<std::int32_t> ranks_by_claim(Ranks& ranks, std::size_t own_cells) {
  const std::vector<std::size_t> cells = ranks.each(own_cells);
  std::vector<std::int32_t> order(cells.size());
  for (int rank = 0; rank < ranks.size(); ++rank) order[rank] = rank;
  std::ranges::stable_sort(order, std::greater(), [&](int rank) { return cells[rank]; });
  return order;
}

std::vector<Claim> claims_on_cells(const std::vector<Index>& nodes,
                                   const std::vector<Claim>& on_vertices) {
  std::vector<Claim> claims(nodes.size() / 4);
  for (std::size_t i = 0; i < nodes.size(); ++i)
    claims[i / 4] = std::max(claims[i / 4], on_vertices[nodes[i]]);
  return claims;
}

}  // namespace

void add_rounds(Ranks& ranks, const std::vector<RoundStatistics>& own,
                std::vector<RoundStatistics>& whole) {
  const std::size_t first = whole.size();
  for (const std::vector<RoundStatistics>& rounds : ranks.gather(own)) {
    whole.resize(std::max(whole.size(), first + rounds.size()));
    for (std::size_t k = 0; k < rounds.size(); ++k) {
      whole[first + k].candidates += rounds[k].candidates;
      whole[first + k].winners += rounds[k].winners;
      add_to(whole[first + k].bucket_size, rounds[k].bucket_size);
    }
  }
  std::erase_if(whole, [](const RoundStatistics& round) { return round.winners == 0; });
}

bool is_uneven(Ranks& ranks, const std::vector<double>& weights, int parts) {
  const double own = std::reduce(weights.begin(), weights.end());
  const double even = ranks.sum(own) / parts;
  return ranks.max(own) > 1.1 * even;
}

Passes::Passes(Distribution& whole, StepOptions options, Values values)
    : mesh(whole),
      options_(std::move(options)),
      chain_{whole.ids.size(), whole.cell_count(), {}, whole.ids} {
  if (values == Values::from_each_pass) return;
  const std::vector<std::int64_t> bodies = label_bodies(mesh);
  bodies_ = &carry_along(Domain::vertices, bodies);
  input_ = std::make_shared<Background>(mesh, bodies);
  if (mesh.ranks->any(!mesh.part->field_names(Domain::vertices).empty()))
    fields_ = mesh.download().data.point_fields;
  std::erase_if(fields_, [](const Field& field) { return field.values.index() != 0; });
}

Matrix& Passes::carry_along(Domain domain, const MatrixView& values) {
  return carried_.emplace_back(domain, mesh.context.copy(values)).second;
}

const Matrix& Passes::carry_target(const MatrixView& at_vertices) {
  if (target_.present == nullptr) target_.present = &carry_along(Domain::vertices, at_vertices);
  target_.background = !input_ || chain_.links.empty()
                           ? input_
                           : std::make_shared<Background>(mesh, bodies_->to_host<std::int64_t>());
  return *target_.present = target_.given = mesh.context.copy(at_vertices);
}

void Passes::resample(const std::vector<Point>& old_places, const std::vector<Index>& old_to_new) {
  const std::vector<Point> places = mesh.points();
  std::vector<std::uint8_t> has_stayed(places.size(), mesh.cell_count() == 0 ? 1 : 0);
  for (std::size_t old = 0; old < old_to_new.size(); ++old) {
    const Index vertex = old_to_new[old];
    if (vertex != no_index && places[vertex] == old_places[old]) has_stayed[vertex] = 1;
  }
  const std::vector<std::int64_t> bodies = bodies_->to_host<std::int64_t>();
  std::vector<Index> vertices;
  std::vector<detail::Locator::Sought> points;
  for (Index vertex = 0; vertex < places.size(); ++vertex) {
    if (has_stayed[vertex] != 0) continue;
    vertices.push_back(vertex);
    points.push_back({places[vertex], bodies[vertex]});
  }
  Ranks& ranks = *mesh.ranks;
  Resampling in_input = input_->locate(vertices, points);
  for (const Field& field : fields_) {
    const auto& reals = std::get<Field::Reals>(field.values);
    const MatrixView old(reals.data(), reals.size() / field.width, field.width);
    // A rank with no vertices may lack the field.
    const Matrix values =
        in_input.apply(ranks, mesh.context, old,
                       vertices.empty() ? old : mesh.part->field(Domain::vertices, field.name));
    if (!vertices.empty()) mesh.part->replace_values(field.name, values);
  }
  if (target_.present != nullptr) {
    const auto apply = [&](const Resampling& resampling) {
      *target_.present = resampling.apply(ranks, mesh.context, target_.given, *target_.present);
    };
    target_.background == input_ ? apply(in_input)
                                 : apply(target_.background->locate(vertices, points));
  }
  chain_.links.emplace_back(std::move(in_input));
}

void Passes::add(Link link) {
  for (auto& [domain, values] : carried_)
    values = carry(*mesh.ranks, mesh.context, link, domain, values);
  chain_.links.push_back(std::move(link));
}

bool Passes::run_alone(const Work& work, std::size_t most_cells) {
  Ranks& ranks = *mesh.ranks;
  Neighbours& peers = *mesh.peers;
  StepOptions options = options_;
  options.on_round = [&](const Progress& progress) {
    peers.has_changed = true;
    return progress.cells <= most_cells;
  };
  StepResult own;
  std::optional<std::vector<Index>> old_to_new;
  std::size_t turnover = 0;
  const std::vector<Point> old_places = input_ ? mesh.points() : std::vector<Point>();
  if (mesh.cell_count() > 0) {
    peers.are_in_step = false;
    own = work(options);
    peers.are_in_step = true;
    old_to_new = own.transfer.vertex_map().to_host();
    const std::size_t gone = std::ranges::count(*old_to_new, no_index);
    turnover = 2 * gone + mesh.part->vertices().rows - old_to_new->size();
  }
  mesh.name_new_vertices(old_to_new);
  add(old_to_new ? std::optional(own.transfer) : std::nullopt);
  if (input_) resample(old_places, old_to_new.value_or(std::vector<Index>()));
  turnover_ = ranks.sum(turnover);
  add_rounds(ranks, own.rounds, result_.rounds);
  share_sources();
  result_.cancelled =
      ranks.any(options_.on_round && !options_.on_round({result_.rounds.size(), peers.cells}));
  return ranks.any(own.cancelled);
}

void Passes::share_sources() {
  detail::Peers::Pass& pass = mesh.peers->pass;
  auto sources = detail::from_bytes<detail::Peers::Pass::Source>(
      mesh.peers->gather(std::exchange(pass.new_sources, {})));
  std::ranges::sort(sources);
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  std::ranges::copy(std::as_bytes(std::span(sources)), std::back_inserter(pass.sources));
}

bool Passes::run_everywhere(const Work& work, std::size_t most_cells) {
  return run_until_free(std::vector<std::uint8_t>(mesh.ids.size()), false, work, most_cells);
}

void Passes::run_near(const std::vector<Index>& cells, const Work& work) {
  const std::vector<Index> nodes = on_host<Index>(mesh.context, mesh.part->cells());
  std::vector<std::uint8_t> has_been_free(mesh.ids.size(), 1);
  for (const std::size_t cell : cells) {
    for (const Index vertex : std::span(nodes).subspan(4 * cell, 4)) has_been_free[vertex] = 0;
  }
  run_until_free(std::move(has_been_free), true, work, ~std::size_t{0});
}

bool Passes::run_until_free(std::vector<std::uint8_t> has_been_free, bool moves_first,
                            const Work& work, std::size_t most_cells) {
  // A pass about halves or doubles a size that a cut had held.
  constexpr int most_passes = 64;
  Ranks& ranks = *mesh.ranks;
  Matrix& freedom = carry_along(Domain::vertices, has_been_free);
  bool has_stopped = false;
  for (int pass = 0; pass < most_passes; ++pass) {
    if ((pass > 0 || moves_first) && !move_cuts(has_been_free)) break;
    has_stopped = run_alone(work, most_cells) || is_cancelled();
    if (has_stopped) break;
    const std::vector<Index> shared = mesh.sharing().vertices();
    // If the old cuts were far from the target, so are the new ones beside them.
    const bool were_far = 4 * turnover_ > ranks.sum(shared.size());
    const std::vector<std::uint8_t> before = freedom.to_host<std::uint8_t>();
    has_been_free.assign(before.size(), 1);
    for (const Index vertex : shared) has_been_free[vertex] = were_far ? 0 : before[vertex];
    freedom = mesh.context.copy(has_been_free);
  }
  mesh.peers->pass.awake.reset();
  carried_.pop_back();
  return !has_stopped;
}

bool Passes::move_cuts(const std::vector<std::uint8_t>& has_been_free) {
  Ranks& ranks = *mesh.ranks;
  if (!ranks.any(std::ranges::count(has_been_free, 0) > 0)) return false;
  const std::vector<std::int32_t> order = ranks_by_claim(ranks, mesh.cell_count());
  const Claim own_claim = 1 + (std::ranges::find(order, ranks.rank()) - order.begin());
  std::vector<Claim> claims(has_been_free.size());
  for (std::size_t vertex = 0; vertex < claims.size(); ++vertex)
    claims[vertex] = has_been_free[vertex] == 0 ? own_claim : 0;
  mesh.sharing().take_greatest(claims);

  // The neighbours of those vertices must be free too. Two layers leave 1% more edges short.
  constexpr int layers = 3;
  Piece own = mesh.download();
  const std::vector<Index>& nodes = own.data.cells.nodes;
  for (int layer = 1; layer < layers; ++layer) {
    const std::vector<Claim> on_cells = claims_on_cells(nodes, claims);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      claims[nodes[i]] = std::max(claims[nodes[i]], on_cells[i / 4]);
    mesh.sharing().take_greatest(claims);
  }
  std::vector<std::int32_t> destinations;
  for (const Claim claim : claims_on_cells(nodes, claims))
    destinations.push_back(claim == 0 ? ranks.rank() : order[claim - 1]);

  move(std::move(own), destinations);
  claims = std::get<Shipment>(chain_.links.back()).vertices.send(ranks, claims);
  std::vector<Index>& awake = mesh.peers->pass.awake.emplace();
  for (Index vertex = 0; vertex < claims.size(); ++vertex) {
    if (claims[vertex] != 0) awake.push_back(vertex);
  }
  return true;
}

void Passes::move(Piece own, const std::vector<std::int32_t>& destinations) {
  add(mesh.move(std::move(own), destinations));
}

void Passes::rebalance(const std::vector<double>& weights, int parts) {
  Piece own = mesh.download();
  const std::vector<std::int32_t> destinations = partition(*mesh.ranks, own.data, weights, parts);
  move(std::move(own), destinations);
}

void Passes::balance(const std::vector<double>& weights, int parts) {
  const bool is_spread_too_far = mesh.ranks->sum<std::int64_t>(weights.empty() ? 0 : 1) > parts;
  if (is_spread_too_far || is_uneven(*mesh.ranks, weights, parts)) rebalance(weights, parts);
}

StepResult Passes::finish() {
  carried_.clear();
  chain_.new_ids = mesh.ids;
  result_.transfer = transfer_of(mesh.ranks, mesh.context, std::move(chain_));
  return std::move(result_);
}

}  // namespace tetrefine::mpi
