#include "listing/listing.hpp"

#include <limits>
#include <numeric>

namespace tetrefine::io {

void Listing::add(const FileContext& file, CellShape shape, std::span<const std::int64_t> numbers,
                  std::int64_t first, const NodeOrder& order, std::size_t zone_start) {
  const std::size_t position = elements.size() + 1;
  if (numbers.size() > 1 && numbers.size() < facts_of(shape).corners)
    file.fail("element {} is a {} with {} nodes", position, facts_of(shape).noun, numbers.size());
  for (const std::int64_t number : numbers) {
    if (number < first || std::cmp_greater_equal(number - first, vertices.size() - zone_start))
      file.fail("element {} has the node {}, which does not exist", position, number);
    nodes.push_back(static_cast<Index>(zone_start + number - first));
  }
  if (numbers.size() > 1) order.to_mesh(std::span(nodes).last(numbers.size()));
  elements.push_back({shape, static_cast<std::uint32_t>(numbers.size())});
}

void Listing::add_vertices(std::span<const double> x, std::span<const double> y,
                           std::span<const double> z) {
  for (std::size_t i = 0; i < x.size(); ++i) vertices.push_back({x[i], y[i], z[i]});
}

void Listing::add_set_since(std::size_t start, std::optional<std::int32_t> number,
                            std::string name) {
  std::vector<std::int64_t> members(elements.size() - start);
  std::iota(members.begin(), members.end(), start);
  sets.push_back({.number = number, .name = std::move(name), .members = std::move(members)});
}

Field::Reals& column_named(std::vector<Field>& fields, const std::string& name, std::size_t rows) {
  auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) field = fields.insert(field, {name});
  auto& values = std::get<Field::Reals>(field->values);
  if (values.size() < rows) values.resize(rows, std::numeric_limits<double>::quiet_NaN());
  return values;
}

}  // namespace tetrefine::io
