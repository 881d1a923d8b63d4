#include "kernels/mesh/second_order.hpp"

#include "kernels/geometry/ordering.hpp"
#include "kernels/parallel/algorithms.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {
namespace {

/// Numbers the edges of all the lines, then of the triangles, then of the cells, with repeats.
class ElementEdges {
 public:
  struct Place {
    int dimension;
    size_t element;
    int edge;
  };

  ElementEdges(size_t lines, size_t triangles, size_t cells)
      : lines_end_(lines),
        triangles_end_(lines + 3 * triangles),
        size_(triangles_end_ + 6 * cells) {
    if (size_ >= no_index) {
      throw TooLarge("a second-order mesh can hold 715 million cells at most", 0);
    }
  }

  [[nodiscard]] size_t size() const { return size_; }

  DEVICE Place operator[](size_t i) const {
    if (i < lines_end_) return {1, i, 0};
    const bool is_cell = i >= triangles_end_;
    const size_t each = is_cell ? 6 : 3;
    i -= is_cell ? triangles_end_ : lines_end_;
    return {is_cell ? 3 : 2, i / each, static_cast<int>(i % each)};
  }

 private:
  size_t lines_end_;
  size_t triangles_end_;
  size_t size_;
};

struct DistinctEdges {
  Buffer<Simplex> edges;
  Buffer<Index> values;
};

/// Sorts the pairs, and returns the first with each edge.
DistinctEdges distinct_edges(Device& device, Buffer<Word>& keys, Buffer<Index>& values,
                             size_t vertex_count) {
  sort_by_key(device, keys, values, 32 + bit_width(vertex_count));
  const Span<const Word> edges = keys.view();
  const Buffer<Index> heads = select(device, "distinct edges", edges.size(), [=] DEVICE(Index i) {
    return i == 0 || edges[i] != edges[i - 1];
  });
  const Span<const Index> firsts = heads.view();
  return {tabulate<Simplex>(device, "distinct edges", firsts.size(),
                            [=] DEVICE(Index i) {
                              return edge_between(high_half(edges[firsts[i]]),
                                                  low_half(edges[firsts[i]]));
                            }),
          gather(device, values.view(), firsts)};
}

/// For each vertex, the split edge whose node it was, or `no_index`.
Buffer<Index> vertex_to_split_edge(DeviceMesh& mesh) {
  Buffer<Index> result = all_ones<Index>(mesh.device, mesh.points.size());
  const Span<Index> origins = result.span();
  const Span<const Simplex> split = mesh.edge_nodes.split_edges.view();
  const EdgeNodesView nodes = mesh.edge_nodes.view();
  for_each(mesh.device, "split edges", split.size(),
           [=] DEVICE(Index i) { atomic_min(origins[nodes.node_on(split[i])], i); });
  return result;
}

/// The edges that end at a vertex that was a node, or with no `origins` all.
Buffer<Simplex> find_new_edges(DeviceMesh& mesh, Span<const Index> origins) {
  const Span<const Simplex> lines = mesh.lines.simplices.view();
  const Span<const Simplex> triangles = mesh.triangles.simplices.view();
  const Span<const Cell> cells = mesh.cells.view();
  const ElementEdges all(lines.size(), triangles.size(), cells.size());
  const auto edge_at = [=] DEVICE(Index i) -> Word {
    const auto [dimension, element, edge] = all[i];
    const Simplex corners = dimension == 3   ? cells[element].vertices
                            : dimension == 2 ? triangles[element]
                                             : lines[element];
    return edge_key(corners[edge_corner(edge, 0)], corners[edge_corner(edge, 1)]);
  };
  Buffer<Index> found = select(mesh.device, "new edges", all.size(), [=] DEVICE(Index i) {
    const Word edge = edge_at(i);
    return origins.empty() || origins[high_half(edge)] != no_index ||
           origins[low_half(edge)] != no_index;
  });
  const Span<const Index> places = found.view();
  Buffer<Word> keys = tabulate<Word>(mesh.device, "new edges", places.size(),
                                     [=] DEVICE(Index i) { return edge_at(places[i]); });
  return distinct_edges(mesh.device, keys, found, mesh.points.size()).edges;
}

constexpr Index quadratic_width = 10;

/// The weights of a quadratic map at the mean of four corners, some of which may be the same.
/// That is the mean of its blossom over all 16 pairs of them, where the blossom at two different
/// corners is twice their edge's node less their mean.
DEVICE void write_quadratic_row(const EdgeNodesView& nodes, const Simplex& corners,
                                Span<Index> sources, Span<double> weights) {
  for (int i = 0; i < 4; ++i) {
    const int copies = count_bits(corners.matches(corners[i]));
    sources[i] = corners[i];
    weights[i] = (2.0 * copies - 4) / 16;
  }
  for (int pair = 0; pair < 6; ++pair) {
    const Index a = corners[edge_corner(pair, 0)];
    const Index b = corners[edge_corner(pair, 1)];
    sources[4 + pair] = a == b ? no_index : nodes.node_on(edge_between(a, b));
    weights[4 + pair] = a == b ? 0 : 0.25;
  }
}

struct NewNodes {
  Buffer<Point> positions;
  VertexRows rows;
};

NewNodes place_nodes(DeviceMesh& mesh, Span<const Simplex> edges, Span<const Index> origins) {
  Device& device = mesh.device;
  const size_t entries = quadratic_width * edges.size();
  VertexRows rows{quadratic_width, {device, entries}, {device, entries}};
  const Span<Index> all_sources = rows.sources.span();
  const Span<double> all_weights = rows.weights.span();
  const Span<const Simplex> split = mesh.edge_nodes.split_edges.view();
  const Span<const Point> points = mesh.points.view();
  const EdgeNodesView nodes = mesh.edge_nodes.view();
  Buffer<Point> positions =
      tabulate<Point>(device, "place nodes", edges.size(), [=] DEVICE(Index i) {
        // Each end is the middle of two corners of the parent, or is one corner twice.
        const auto corner = [&](int end, int k) {
          const Index vertex = edges[i][end];
          return origins[vertex] == no_index ? vertex : split[origins[vertex]][k];
        };
        const Simplex corners =
            sorted_by(Simplex{corner(0, 0), corner(0, 1), corner(1, 0), corner(1, 1)},
                      [&](Index a, Index b) { return precedes(points[a], points[b]); });
        const Span<Index> sources =
            all_sources.subspan(size_t{i} * quadratic_width, quadratic_width);
        const Span<double> weights =
            all_weights.subspan(size_t{i} * quadratic_width, quadratic_width);
        write_quadratic_row(nodes, corners, sources, weights);
        // Offsets from one corner keep exactly any coordinate that all the sources share.
        const Point base = points[corners[0]];
        Point offset{};
        for (Index k = 0; k < quadratic_width; ++k) {
          if (weights[k] != 0) offset = offset + weights[k] * (points[sources[k]] - base);
        }
        return base + offset;
      });
  return {std::move(positions), std::move(rows)};
}

void refuse_nodes(Device& device, Span<const Index> cell_nodes, Index a, Index b) {
  const Buffer<Index> cells =
      select(device, "validate", cell_nodes.size() / 10, [=] DEVICE(Index i) {
        bool found = false;
        for (const Index node : cell_nodes.subspan(size_t{i} * 10 + 4, 6))
          found = found || node == a || node == b;
        return found;
      });
  throw InvalidMesh("second-order elements put both vertex " + std::to_string(a) + " and vertex " +
                        std::to_string(b) + " (counted from 0) on one edge",
                    cells.to_host());
}

}  // namespace

EdgeNodes collect_edge_nodes(Device& device, const std::array<Span<const Index>, 3>& given,
                             size_t vertex_count) {
  const ElementEdges all(given[0].size() / 3, given[1].size() / 6, given[2].size() / 10);
  Buffer<Index> values(device, all.size());
  const Span<Index> unsorted_nodes = values.span();
  Buffer<Word> keys = tabulate<Word>(device, "edge nodes", all.size(), [=] DEVICE(Index i) {
    const auto [dimension, element, edge] = all[i];
    const Index* row = &given[dimension - 1][element * (dimension + 1) * (dimension + 2) / 2];
    unsorted_nodes[i] = row[dimension + 1 + edge];
    return edge_key(row[edge_corner(edge, 0)], row[edge_corner(edge, 1)]);
  });
  DistinctEdges distinct = distinct_edges(device, keys, values, vertex_count);

  const Span<const Word> edges = keys.view();
  const Span<const Index> nodes = values.view();
  const Index clash = find_first(device, "validate", edges.size(), [=] DEVICE(Index i) {
    return i > 0 && edges[i] == edges[i - 1] && nodes[i] != nodes[i - 1];
  });
  if (clash != no_index) refuse_nodes(device, given[2], values.read(clash - 1), values.read(clash));
  return {{device, std::move(distinct.edges)}, std::move(distinct.values), {}};
}

Buffer<Simplex> list_element_edges(DeviceMesh& mesh) { return find_new_edges(mesh, {}); }

void add_missing_edge_nodes(DeviceMesh& mesh) {
  if (mesh.edge_nodes.split_edges.empty()) return;
  Device& device = mesh.device;
  const Buffer<Index> origins = vertex_to_split_edge(mesh);
  const Buffer<Simplex> edges = find_new_edges(mesh, origins.view());
  NewNodes added = place_nodes(mesh, edges.view(), origins.view());
  const Buffer<Index> nodes = sequence(device, edges.size(), mesh.points.size());

  // The split edges stay listed, which does no harm: no element has them any more.
  const EdgeNodesView old = mesh.edge_nodes.view();
  EdgeNodes complete{{device, concatenated(device, old.edges.keys, edges.view())},
                     concatenated(device, old.nodes, nodes.view()),
                     {}};
  mesh.device.copy(mesh.room_for_vertices(edges.size()).data(), added.positions.data(),
                   added.positions.bytes());
  mesh.change_vertices({std::move(added.rows)});
  mesh.edge_nodes = std::move(complete);
}

}  // namespace tetrefine::BACKEND
