#include "common/sets/surface_cover.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/mesh/vectors.hpp"
#include "common/sets/pieces.hpp"

namespace tetrefine::io {
namespace {

/// Of 40 degrees, at which the recovery of surfaces also sees a ridge.
constexpr double ridge_cosine = 0.766;

struct Edge {
  LineNodes nodes;
  std::vector<Index> faces;
  bool is_sharp = false;
};

/// Held faces that join smoothly.
struct Patch {
  std::vector<Index> faces;
  bool has_inner_node = false;
  /// It ends only at sharp edges.
  bool is_whole = true;
  bool meets_line = false;
  int sharp_edges = 0;
};

class Chooser {
 public:
  Chooser(std::span<const Point> points, std::span<const TriangleNodes> faces,
          const std::vector<bool>& is_member)
      : points_(points), faces_(faces), is_member_(is_member) {
    std::map<LineNodes, std::vector<Index>> edge_to_faces;
    for (Index face = 0; face < faces.size(); ++face) {
      for (std::size_t k = 0; k < 3; ++k) {
        const auto [low, high] = std::minmax(faces[face][k], faces[face][(k + 1) % 3]);
        const LineNodes line{low, high, faces[face][k + 3]};
        if (holds(line)) edge_to_faces[line].push_back(face);
      }
    }
    for (auto& [line, around] : edge_to_faces) {
      const bool is_sharp = around.size() != 2 ||
                            dot(inward(line, around[0]), inward(line, around[1])) > -ridge_cosine;
      edges_.push_back({line, std::move(around), is_sharp});
    }
    cover_.is_covered.resize(faces.size());
  }

  SurfaceCover choose(bool takes_faces) && {
    const bool is_certain = !faces_.empty() && faces_[0][3] != no_index;
    for (Index face = 0; takes_faces && is_certain && face < faces_.size(); ++face)
      cover_.is_covered[face] = holds(faces_[face]);
    if (takes_faces && !is_certain) choose_faces();
    std::erase_if(edges_, [&](const Edge& edge) {
      return std::ranges::any_of(edge.faces,
                                 [&](Index face) -> bool { return cover_.is_covered[face]; });
    });
    if (!is_certain) drop_chords();
    for (const Edge& edge : edges_) cover_.lines.push_back(edge.nodes);
    std::ranges::sort(cover_.lines);
    return std::move(cover_);
  }

 private:
  [[nodiscard]] bool holds(std::span<const Index> nodes) const {
    return std::ranges::all_of(nodes,
                               [&](Index node) { return node == no_index || is_member_[node]; });
  }
  [[nodiscard]] std::span<const Index> corners(Index face) const {
    return std::span(faces_[face]).first(3);
  }
  [[nodiscard]] Point arm(Index from, Index to) const { return minus(points_[to], points_[from]); }
  [[nodiscard]] Point normal(Index face) const {
    const TriangleNodes& v = faces_[face];
    return unit(cross(arm(v[0], v[1]), arm(v[0], v[2])));
  }
  /// From the edge into the face, at right angles.
  [[nodiscard]] Point inward(const LineNodes& line, Index face) const {
    const Index apex = faces_[face][0] ^ faces_[face][1] ^ faces_[face][2] ^ line[0] ^ line[1];
    const Point along = arm(line[0], line[1]);
    return unit(cross(cross(along, arm(line[0], apex)), along));
  }

  [[nodiscard]] std::map<Index, Patch> find_patches() const {
    Pieces pieces(faces_.size());
    std::set<Index> outer_nodes, line_nodes;
    for (const Edge& edge : edges_) {
      const auto held =
          std::ranges::count_if(edge.faces, [&](Index face) { return holds(corners(face)); });
      if (held == 2 && !edge.is_sharp) pieces.join(edge.faces[0], edge.faces[1]);
      if (edge.is_sharp) outer_nodes.insert({edge.nodes[0], edge.nodes[1]});
      if (held == 0) line_nodes.insert({edge.nodes[0], edge.nodes[1]});
    }
    for (Index face = 0; face < faces_.size(); ++face) {
      if (!holds(corners(face))) outer_nodes.insert(corners(face).begin(), corners(face).end());
    }
    std::map<Index, Patch> patches;
    for (Index face = 0; face < faces_.size(); ++face) {
      if (!holds(corners(face))) continue;
      Patch& patch = patches[pieces.root_of(face)];
      patch.faces.push_back(face);
      for (const Index node : corners(face)) {
        patch.has_inner_node |= !outer_nodes.contains(node);
        patch.meets_line |= line_nodes.contains(node);
      }
    }
    for (const Edge& edge : edges_) {
      for (const Index face : edge.faces) {
        if (!holds(corners(face))) continue;
        Patch& patch = patches.at(pieces.root_of(face));
        patch.sharp_edges += edge.is_sharp ? 1 : 0;
        patch.is_whole &=
            edge.is_sharp || (holds(corners(edge.faces[0])) && holds(corners(edge.faces[1])));
      }
    }
    return patches;
  }

  [[nodiscard]] bool adds_node(const Patch& patch) const {
    return std::ranges::any_of(patch.faces, [&](Index face) {
      return std::ranges::any_of(corners(face),
                                 [&](Index node) { return !normals_.contains(node); });
    });
  }

  [[nodiscard]] bool joins_opposite_sides(Index face) const {
    for (std::size_t k = 0; k < 3; ++k) {
      for (const Point& first : normals_.at(faces_[face][k])) {
        for (const Point& second : normals_.at(faces_[face][(k + 1) % 3])) {
          if (dot(first, second) < -ridge_cosine) return true;
        }
      }
    }
    return false;
  }

  template <typename Accept>
  void take(const std::map<Index, Patch>& patches, Accept accept) {
    std::vector<Index> taken;
    for (const auto& [root, patch] : patches) {
      if (!cover_.is_covered[root] && accept(patch))
        taken.insert(taken.end(), patch.faces.begin(), patch.faces.end());
    }
    for (const Index face : taken) {
      cover_.is_covered[face] = true;
      for (const Index node : corners(face)) normals_[node].push_back(normal(face));
    }
  }

  /// From the surest to the least sure.
  void choose_faces() {
    const std::map<Index, Patch> patches = find_patches();
    take(patches, [](const Patch& patch) { return patch.has_inner_node; });
    take(patches, [&](const Patch& patch) {
      if (!patch.is_whole || adds_node(patch)) return patch.is_whole;
      const bool is_wall =
          std::ranges::any_of(patch.faces, [&](Index face) { return joins_opposite_sides(face); });
      cover_.skips_walls |= is_wall;
      return !is_wall;
    });
    take(patches, [&](const Patch& patch) {
      const bool is_ear = patch.faces.size() == 1 && patch.sharp_edges == 2;
      return !is_ear && !patch.meets_line && adds_node(patch);
    });
  }

  /// A chord joins nodes that are on faces or on other lines anyway.
  void drop_chords() {
    std::set<Index> anchored;
    for (const auto& [node, normals] : normals_) anchored.insert(node);
    const auto drop_anchored = [&](bool sharp_too) {
      std::erase_if(edges_, [&](const Edge& edge) {
        return (sharp_too || !edge.is_sharp) && anchored.contains(edge.nodes[0]) &&
               anchored.contains(edge.nodes[1]);
      });
    };
    drop_anchored(true);
    for (const Edge& edge : edges_) {
      if (edge.is_sharp) anchored.insert({edge.nodes[0], edge.nodes[1]});
    }
    drop_anchored(false);

    std::map<Index, int> degrees;
    for (const auto& [node, normals] : normals_) degrees[node] = 2;
    for (const Edge& edge : edges_) {
      ++degrees[edge.nodes[0]];
      ++degrees[edge.nodes[1]];
    }
    std::ranges::stable_sort(edges_, std::greater(), [&](const Edge& edge) {
      return length(arm(edge.nodes[0], edge.nodes[1]));
    });
    std::vector<Edge> kept;
    for (Edge& edge : edges_) {
      int &first = degrees[edge.nodes[0]], &second = degrees[edge.nodes[1]];
      if (edge.is_sharp || std::min(first, second) <= 2) {
        kept.push_back(std::move(edge));
      } else {
        --first;
        --second;
      }
    }
    edges_ = std::move(kept);
  }

  std::span<const Point> points_;
  std::span<const TriangleNodes> faces_;
  const std::vector<bool>& is_member_;
  /// Those whose nodes are all members.
  std::vector<Edge> edges_;
  /// Of the covered faces at each of their corners.
  std::map<Index, std::vector<Point>> normals_;
  SurfaceCover cover_;
};

}  // namespace

SurfaceCover cover_surface(std::span<const Point> points, std::span<const TriangleNodes> faces,
                           const std::vector<bool>& is_member, bool takes_faces) {
  return Chooser(points, faces, is_member).choose(takes_faces);
}

}  // namespace tetrefine::io
