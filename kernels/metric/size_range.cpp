#include "kernels/metric/size_range.hpp"

#include "kernels/device/words.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::BACKEND {

SizeRange range_of(DeviceMesh& mesh, const SizeBounds& bounds) {
  const auto check = [](std::optional<double> value, double floor, const std::string& name) {
    if (!value || (*value > floor && *value < infinity)) return;
    throw InvalidInput(
        {"", name, " is " + in_words(*value) + ", but must be finite and over " + in_words(floor)});
  };
  check(bounds.min_size, 0, "min_size");
  check(bounds.max_size, 0, "max_size");
  check(bounds.gradation, 1, "gradation");
  const SizeRange asked{bounds.min_size.value_or(0), bounds.max_size.value_or(infinity)};
  if (asked.least > asked.most) {
    throw InvalidInput(
        {"", "min_size",
         " is " + in_words(asked.least) + ", but the largest size is " + in_words(asked.most)});
  }
  const double widest = 2 * length(bounding_box(mesh).extent());
  return {std::min(asked.least, widest), std::min(asked.most, widest)};
}

}  // namespace tetrefine::BACKEND
