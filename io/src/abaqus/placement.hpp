#pragma once

#include <span>

#include "abaqus/deck.hpp"

namespace tetrefine::io::abaqus {

/// Applies the data lines of an `*INSTANCE`: a translation, then a rotation about an axis.
void place_instance(const Card& instance, std::span<Point> points);
/// The inverse.
void return_to_part(const Card& instance, std::span<Point> points);

/// Makes the points of a `*NODE` card global. `system` is the last `*SYSTEM` before it, or null.
void place_nodes(const Card& nodes, const Card* system, std::span<Point> points);

}  // namespace tetrefine::io::abaqus
