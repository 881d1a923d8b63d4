#pragma once

// What the C API's handles hold.

#include <memory>
#include <utility>

#include "../any_result.hpp"
#include "tetrefine/tetrefine.hpp"

// Exported even from a project that hides its symbols by default.
#pragma GCC visibility push(default)
#include "tetrefine/tetrefine.h"
#pragma GCC visibility pop

// NOLINTBEGIN(readability-identifier-naming): C's names.

struct tetrefine_context {
  tetrefine::Context engine;
};

struct tetrefine_mesh {
  tetrefine::Mesh engine;
};

struct tetrefine_locations {
  tetrefine::PointLocations engine;
};

struct tetrefine_array {
  /// Takes a `Matrix`, an `Array` or a vector.
  template <class Values>
  explicit tetrefine_array(Values values) {
    const auto kept = std::make_shared<const Values>(std::move(values));
    view = *kept;
    owner = kept;
  }

  tetrefine::MatrixView view;
  std::shared_ptr<const void> owner;
};

struct tetrefine_step {
  tetrefine::bindings::AnyResult result;
};

// NOLINTEND(readability-identifier-naming)
