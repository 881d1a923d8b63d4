#include "vtk/write/array.hpp"

#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

namespace tetrefine::io::vtk {
namespace {

template <typename To>
bool fits_in(std::int64_t value) {
  if constexpr (std::is_floating_point_v<To>) {
    constexpr std::int64_t exact = std::int64_t{1} << std::numeric_limits<To>::digits;
    return value >= -exact && value <= exact;
  } else {
    // Unsigned values from 2^63 on are held as negative ones.
    return std::is_same_v<To, std::uint64_t> || std::in_range<To>(value);
  }
}

/// A real may be rounded to another real, but not to an integer.
template <typename To>
bool fits_in(double value) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_floating_point_v<To>) {
    return !std::isfinite(value) || std::abs(value) <= double{Limits::max()};
  } else {
    return value == std::trunc(value) && value >= static_cast<double>(Limits::min()) &&
           value < static_cast<double>(Limits::max()) + 1;
  }
}

/// Returns false, and changes nothing, unless every value fits.
template <typename From, typename To>
bool convert(Array& array, std::span<const To> type) {
  using Given = std::span<const From>;
  if constexpr (!std::is_same_v<From, To>) {
    bool fits = true;
    array.stream([&](Values values) {
      fits = fits && std::ranges::all_of(std::get<Given>(values),
                                         [](From value) { return fits_in<To>(value); });
    });
    if (!fits) return false;
    array.type = type;
    array.stream = [source = std::move(array.stream)](const Sink& sink) {
      source([&](Values values) {
        const Given given = std::get<Given>(values);
        generate<To>(sink, given.size(), [given](std::size_t i) { return given[i]; });
      });
    };
  }
  return true;
}

}  // namespace

Array in_type(Array array, StoredType wanted) {
  if (std::holds_alternative<std::span<const double>>(array.type)) {
    visit_type(wanted, [&](auto to) { convert<double>(array, to); });
  } else if (!visit_type(wanted, [&](auto to) { return convert<std::int64_t>(array, to); })) {
    convert<std::int64_t>(array, std::span<const std::int32_t>());
  }
  return array;
}

}  // namespace tetrefine::io::vtk
