#include "exodus/sizes.hpp"

#include <array>
#include <cstring>
#include <span>

#include <vtk_netcdf.h>

namespace tetrefine::io::exodus {
namespace {

std::size_t value_count(int id, int variable) {
  std::array<int, NC_MAX_VAR_DIMS> axes{};
  int rank = 0;
  nc_inq_var(id, variable, nullptr, nullptr, &rank, axes.data(), nullptr);
  std::size_t count = 1, length = 0;
  for (const int axis : std::span(axes).first(rank)) {
    nc_inq_dimlen(id, axis, &length);
    count *= length;
  }
  return count;
}

}  // namespace

void check_length(const FileContext& file, int id) {
  int format = 0, dimensions = 0, variables = 0, attributes = 0;
  nc_inq_format(id, &format);
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) return;
  nc_inq(id, &dimensions, &variables, &attributes, nullptr);
  std::array<char, NC_MAX_NAME + 1> name{};
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  const auto named = [&] { return 4 + padded(std::strlen(name.data())); };
  // The values, and a header that gives each item a name and a few words.
  std::size_t least = 32, length = 0, size = 0;
  nc_type type = 0;
  const auto add_attributes = [&](int variable) {
    for (int i = 0; i < attributes; ++i) {
      nc_inq_attname(id, variable, i, name.data());
      nc_inq_att(id, variable, name.data(), &type, &length);
      nc_inq_type(id, type, nullptr, &size);
      least += named() + 8 + padded(length * size);
    }
  };
  add_attributes(NC_GLOBAL);
  for (int i = 0; i < dimensions; ++i) {
    nc_inq_dimname(id, i, name.data());
    least += named() + 4;
  }
  for (int i = 0; i < variables; ++i) {
    int rank = 0;
    nc_inq_var(id, i, name.data(), &type, &rank, nullptr, &attributes);
    nc_inq_type(id, type, nullptr, &size);
    least += named() + 4 * rank + (format == NC_FORMAT_CLASSIC ? 24 : 28) +
             padded(size * value_count(id, i));
    add_attributes(i);
  }
  if (file_size(file.path()) < least) file.fail("the file ends too early");
}

void check_size(const FileContext& file, int id, const std::string& array, std::size_t count) {
  int variable = 0;
  if (nc_inq_varid(id, array.c_str(), &variable) != NC_NOERR) return;
  if (const std::size_t found = value_count(id, variable); found != count)
    file.fail("is damaged: the size of {} is {}, but should be {}", array, found, count);
}

}  // namespace tetrefine::io::exodus
