#pragma once

#include <span>

#include "abaqus/deck.hpp"

namespace tetrefine::io::abaqus {

/// Applies the data lines of an `*INSTANCE`: a translation, then a rotation about an axis.
void place_instance(const Card& instance, std::span<Point> points);

}  // namespace tetrefine::io::abaqus
