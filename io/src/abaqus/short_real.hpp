#pragma once

#include <string>

namespace tetrefine::io::abaqus {

struct ShortReal {
  std::string text;
  bool is_exact = true;
};

/// The value in the 20 characters that a number may take: exact if any spelling fits, and otherwise
/// with as many digits as do.
[[nodiscard]] ShortReal short_real(double value);

}  // namespace tetrefine::io::abaqus
