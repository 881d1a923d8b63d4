#pragma once

#include <functional>
#include <type_traits>

#include "common/records/scanner.hpp"
#include "tetrefine/huge_pages.hpp"
#include "vtk/types.hpp"

/// From the values of an array to those of a field.
namespace tetrefine::io::vtk {

using Numbers = decltype(Field::values);

/// What `next` gives, `count` times. Unsigned values from 2^63 on become negative.
template <typename Next>
Numbers collect(std::size_t count, Next next) {
  std::conditional_t<std::is_floating_point_v<decltype(next())>, Field::Reals, Field::Integers> all;
  detail::resize_in_huge_pages(all, count);
  std::ranges::generate(all, next);
  return all;
}

/// `refuse` must throw. It gets the first word that is no value of the type, or none at the end.
[[nodiscard]] Numbers parse_numbers(Scanner& words, StoredType type, std::size_t count,
                                    const std::function<void(std::string_view)>& refuse);

[[nodiscard]] Numbers unpack_bits(const Numbers& bytes, std::size_t count);

/// Turns whole reals into integers. Returns whether there are integers then.
bool make_integers(Numbers& numbers);

/// Changes between reals and integers as the kind needs. If another program has changed the array
/// so that the kind no longer suits it, the field stays as it is, or a `Mesh` would refuse it.
void give_kind(Field& field, FieldKind kind);

}  // namespace tetrefine::io::vtk
