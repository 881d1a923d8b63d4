#include "kernels/round/cone_fields.hpp"

#include "kernels/geometry/measures.hpp"

namespace tetrefine::BACKEND {
namespace {

struct Share {
  /// Of a new cell, times six.
  double volume;
  /// The part of it that its source fills.
  double kept;
};

Buffer<Share> measure_shares(Device& device, const MeshView& mesh, const ConeLayout& layout,
                             Span<const Point> apexes, size_t new_count) {
  Buffer<Share> result(device, new_count);
  const Span<Share> all = result.span();
  for_each(device, "field shares", apexes.size(), [=] DEVICE(Index winner) {
    const Span<const HalfFace> faces = layout.faces(winner);
    const Span<Share> shares = all.subspan(layout.first(winner), faces.size());
    for (size_t begin = 0, end = 0; begin < faces.size(); begin = end) {
      const Tetrahedron source = mesh.tetrahedron(cell_of(faces[begin]));
      double wanted = 0;
      for (; end < faces.size() && cell_of(faces[end]) == cell_of(faces[begin]); ++end) {
        shares[end].volume = side_of_face(source, face_of(faces[end]), apexes[winner]);
        wanted += shares[end].volume;
      }
      const double kept = std::min(1.0, orientation(source) / wanted);
      for (size_t k = begin; k < end; ++k) shares[k].kept = kept;
    }
  });
  return result;
}

/// One component of a field, within one cavity.
struct CavityField {
  const MeshView& mesh;
  Span<const Index> old_cells;
  Span<const HalfFace> faces;
  Span<const Share> shares;
  const double* old_values;
  double* new_values;
  size_t stride;

  [[nodiscard]] DEVICE Index tag_of(Index cell) const {
    return mesh.tags.empty() ? 0 : mesh.tags[cell];
  }

  /// Corrects the cells with one tag. Returns the next higher tag in the cavity, or `no_index`.
  [[nodiscard]] DEVICE Index conserve(Index tag) const {
    Index next_tag = no_index;
    double pooled = 0;
    double least = infinity;
    double most = -infinity;
    for (const Index cell : old_cells) {
      if (tag_of(cell) > tag && tag_of(cell) < next_tag) next_tag = tag_of(cell);
      if (tag_of(cell) != tag) continue;
      const double value = old_values[cell * stride];
      pooled += orientation(mesh.tetrahedron(cell)) * value;
      least = std::min(least, value);
      most = std::max(most, value);
    }
    double lacking = 0;
    for (size_t k = 0; k < faces.size(); ++k) {
      if (tag_of(cell_of(faces[k])) != tag) continue;
      pooled -= shares[k].kept * shares[k].volume * new_values[k * stride];
      lacking += (1 - shares[k].kept) * shares[k].volume;
    }
    // Values that are not finite have no integral to keep, and are copied instead of spread.
    if (!(lacking > 0 && fabs(pooled) < infinity)) return next_tag;
    const auto in_range = [&](double value) { return std::max(least, std::min(most, value)); };
    const double mean = in_range(pooled / lacking);
    for (size_t k = 0; k < faces.size(); ++k) {
      if (tag_of(cell_of(faces[k])) != tag) continue;
      double& value = new_values[k * stride];
      value = in_range(value + (1 - shares[k].kept) * (mean - value));
    }
    return next_tag;
  }
};

void conserve_field(Device& device, const MeshView& mesh, const ConeLayout& layout,
                    Span<const Share> shares, Span<const double> old_values,
                    Span<double> new_values, size_t width) {
  for_each(device, "conserve field", layout.won.winners.size(), [=] DEVICE(Index winner) {
    const size_t first = layout.first(winner);
    const Span<const HalfFace> faces = layout.faces(winner);
    for (size_t k = 0; k < width; ++k) {
      const CavityField field{mesh,           layout.old_cells(winner),
                              faces,          shares.subspan(first, faces.size()),
                              &old_values[k], &new_values[first * width + k],
                              width};
      for (Index tag = 0; tag != no_index;) tag = field.conserve(tag);
    }
  });
}

}  // namespace

void conserve_real_fields(DeviceMesh& mesh, const ConeLayout& layout, Span<const Point> apexes,
                          Attributes& new_cells) {
  Buffer<Share> shares;
  for (size_t i = 0; i < new_cells.fields().size(); ++i) {
    const DeviceField& field = mesh.cell_attributes.fields()[i];
    const auto* old_values = std::get_if<Buffer<double>>(&field.values);
    if (old_values == nullptr) continue;
    if (shares.empty()) {
      shares = measure_shares(mesh.device, mesh.view(), layout, apexes, new_cells.count());
    }
    conserve_field(mesh.device, mesh.view(), layout, shares.view(), old_values->view(),
                   std::get<Buffer<double>>(new_cells.fields()[i].values).span(), field.width);
  }
}

}  // namespace tetrefine::BACKEND
