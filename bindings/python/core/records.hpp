#pragma once

// How results pass to Python. Structs become tuples, whose parts _records.py and _host.py name.

#include <cstring>
#include <functional>
#include <tuple>
#include <type_traits>
#include <variant>

#include "binding.hpp"

namespace tetrefine::python {

inline auto parts(Summary& s) { return std::tie(s.count, s.sum, s.min, s.max); }
inline auto parts(RoundStatistics& s) { return std::tie(s.candidates, s.winners, s.bucket_size); }
inline auto parts(CellStatistics& s) {
  return std::tie(s.cells, s.volume, s.quality, s.min_dihedral_angle, s.max_dihedral_angle,
                  s.quality_histogram);
}
inline auto parts(RegionStatistics& s) { return std::tie(s.region, s.figures); }
inline auto parts(MeshStatistics& s) { return std::tie(s.whole, s.regions, s.boundary_area); }
inline auto parts(MetricFit& s) { return std::tie(s.length, s.quality, s.length_histogram); }
inline auto parts(KeyStatistics& s) {
  return std::tie(s.keys, s.counts, s.sum, s.mean, s.min, s.max);
}
inline auto parts(SurfaceFaces& s) { return std::tie(s.vertices, s.sides, s.regions); }
inline auto parts(MeshCheck& s) {
  return std::tie(s.pieces, s.coincident_vertices, s.unused_vertices, s.hanging_vertices,
                  s.overlapping_cells);
}
inline auto parts(SurfaceFit& s) {
  return std::tie(s.is_curved, s.patches, s.ridges, s.tolerance, s.largest_gap, s.gentle_bends,
                  s.stranded_vertices);
}
inline auto parts(History& s) {
  return std::tie(s.cell_parent, s.cell_round, s.vertex_round, s.vertex_bucket_size);
}
inline auto parts(SparseRows& s) {
  return std::tie(s.weights, s.columns, s.offsets, s.column_count);
}
inline auto parts(MemoryUse& s) {
  return std::tie(s.held, s.reserved, s.peak, s.uploaded, s.downloaded);
}
inline auto parts(TakenFields& s) {
  return std::tie(s.point_fields, s.cell_fields, s.matched_vertices, s.largest_distance,
                  s.warnings);
}
inline auto parts(KernelTime& s) { return std::tie(s.phase, s.kernel, s.calls, s.seconds); }

// These also come back, so they list all that a mesh can have. A `Provenance` passes whole.
inline auto parts(Field& s) {
  return std::tie(s.name, s.kind, s.width, s.values, s.highest_id, s.stored_as, s.time);
}
inline auto parts(Elements& s) { return std::tie(s.nodes, s.tags, s.numbers, s.fields); }
inline auto parts(OtherCells& s) { return std::tie(s.shape, s.nodes_per_cell, s.elements, s.type); }
inline auto parts(Period::EntityLink& s) { return std::tie(s.dimension, s.source, s.image); }
/// A mesh finds the pairs by itself.
inline auto parts(Period& s) {
  return std::tie(s.entities, s.shift.x, s.shift.y, s.shift.z, s.rotation);
}
inline auto parts(Tag& s) { return std::tie(s.groups, s.entity); }
inline auto parts(Group& s) { return std::tie(s.dimension, s.number, s.name); }
inline auto parts(MeshData& s) {
  return std::tie(s.vertices, s.vertex_numbers, s.point_fields, s.tags, s.groups,
                  s.coordinate_epsilon, s.inserted_vertices, s.provenance, s.points, s.lines,
                  s.triangles, s.cells, s.order, s.others, s.periods);
}

template <class T>
concept Record = requires(T& record) {
  parts(record);
};
template <class T>
concept Records = Record<typename T::value_type>;
/// What Python makes an array of. Groups, histograms and rotations are short, and become lists.
template <class T>
concept Bulk = std::is_convertible_v<T&, MatrixView> &&
    !AnyOf<T, MatrixView, decltype(Tag::groups), decltype(CellStatistics::quality_histogram),
           MetricFit::Histogram, decltype(Period::rotation)>;
using FieldValues = decltype(Field::values);

/// A result of the engine, in types that nanobind converts.
template <class T>
auto hand_over(T value) {
  if constexpr (Record<T>) {
    return std::apply([](auto&... part) { return std::make_tuple(hand_over(std::move(part))...); },
                      parts(value));
  } else if constexpr (Records<T>) {
    std::vector<decltype(hand_over(value.front()))> list;
    list.reserve(value.size());
    for (auto& record : value) list.push_back(hand_over(std::move(record)));
    return list;
  } else if constexpr (Bulk<T>) {
    return Block::of(std::move(value));
  } else if constexpr (AnyOf<T, FieldValues>) {
    return std::visit([](auto& values) { return Block::of(std::move(values)); }, value);
  } else if constexpr (AnyOf<T, Transfer, PointLocations, MeshStream>) {
    return Held(std::move(value));
  } else {
    return value;
  }
}

/// The reverse, for blocks of NumPy arrays, which are lent with no gaps.
template <class T>
void take_back(const auto& given, T& value) {
  if constexpr (Record<T>) {
    const auto take_parts = [&](const auto&... from) {
      std::apply([&](auto&... part) { (take_back(from, part), ...); }, parts(value));
    };
    std::apply(take_parts, given);
  } else if constexpr (Records<T>) {
    for (const auto& record : given) take_back(record, value.emplace_back());
  } else if constexpr (Bulk<T>) {
    using Item = typename T::value_type;
    using Entry = std::conditional_t<Number<Item>, Item, double>;
    value.resize(given.rows * given.columns * sizeof(Entry) / sizeof(Item));
    if (value.empty()) return;
    std::memcpy(value.data(), given.template entries<Entry>(), value.size() * sizeof(Item));
  } else if constexpr (AnyOf<T, FieldValues>) {
    if (given.scalar != Scalar::float64) value = Field::Integers();
    std::visit([&](auto& values) { take_back(given, values); }, value);
  } else {
    value = given;
  }
}

/// The Python class of a `Held<T>`.
template <class T>
struct Class {
  nb::class_<Held<T>> type;

  /// Adds a method that calls or reads `member` without the GIL, and hands over its result.
  template <class... Arguments>
  void def(const char* name, auto member) {
    const auto method = [=](const Held<T>& self, const Arguments&... arguments) {
      if constexpr (std::is_void_v<decltype(std::invoke(member, *self, arguments...))>) {
        std::invoke(member, *self, arguments...);
      } else {
        return hand_over(std::invoke(member, *self, arguments...));
      }
    };
    type.def(name, method, WithoutGil());
  }
};

}  // namespace tetrefine::python
