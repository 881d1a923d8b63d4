#pragma once

// This rank's part of a mesh, and what ties it to the others. All ranks make these calls together.

#include "mpi/parts/chain.hpp"
#include "mpi/parts/new_items.hpp"
#include "mpi/ranks/neighbours.hpp"

namespace tetrefine::mpi {

using Face = std::array<Index, 3>;

class Distribution {
 public:
  /// The `vertex_numbers` are the ids.
  Distribution(std::shared_ptr<Ranks> all_ranks, const Context& its_context, MeshData data);

  const std::shared_ptr<Ranks> ranks;
  const Context context;
  const std::shared_ptr<Neighbours> peers;
  std::unique_ptr<detail::PartBackend> part;
  std::vector<std::int64_t> ids;
  std::vector<std::string> frozen_groups;
  bool is_curved = false;
  /// If so, those of the whole.
  std::size_t patches = 0;
  std::size_t ridges = 0;
  double coordinate_epsilon = 0;
  /// That of the boundary as it was given, if steps must keep it.
  std::optional<double> given_area;

  [[nodiscard]] const Sharing& sharing() const { return peers->sharing; }
  [[nodiscard]] std::size_t cell_count() const { return part->cells().rows; }
  [[nodiscard]] std::vector<Point> points() const;
  [[nodiscard]] std::size_t whole_vertex_count() const;
  void count_cells();

  /// With its new items numbered, and ready to ship.
  [[nodiscard]] Piece download() const;
  /// Makes it this rank's part.
  void adopt(Piece piece);
  /// Through the host, so that the ranks agree on kinds of field, new ids and labels.
  void rebuild() { adopt(download()); }
  /// Whether it has fields that only `rebuild` sets right after a step.
  [[nodiscard]] bool has_counted_fields() const;

  /// After a step of the part's own: gives the new vertices ids. With no map, the old ones are the
  /// first.
  void name_new_vertices(const std::optional<std::vector<Index>>& old_to_new);
  /// Sends the cells of a piece that has just been downloaded to these ranks.
  [[nodiscard]] Shipment move(Piece piece, const std::vector<std::int32_t>& destinations);
  void move_vertices(const MatrixView& positions);
  /// For `ship`: the cells that each neighbour has as ghosts.
  [[nodiscard]] Lists<Index> cells_at_neighbours(const MeshData& own) const;

  /// This rank's faces on the boundary of the whole.
  /// @throws InvalidMesh if the cells on a cut do not fit together.
  [[nodiscard]] std::vector<Face> outer_faces() const;
  [[nodiscard]] double boundary_area() const;
  /// @throws InvalidMesh
  void validate() const;

 private:
  void describe_whole(const MeshData& data);
  [[nodiscard]] std::vector<std::uint8_t> flag_boundary() const;

  std::int64_t highest_id_ = -1;
  NewItems new_items_;
  bool has_stepped_ = false;
};

}  // namespace tetrefine::mpi
