#include "vtk/legacy_check.hpp"

#include <bit>
#include <string>
#include <string_view>

#include "common/scanner.hpp"

namespace tetrefine::io::vtk {
namespace {

struct Preamble {
  /// From version 5 on, cells come as two arrays, not as lists that each begin with a length.
  bool has_offsets;
  bool is_binary;
};

Preamble read_preamble(Scanner& scanner) {
  constexpr std::string_view signature = "# vtk datafile version";
  const std::string first_line = lower_case(scanner.rest_of_line());
  if (!first_line.starts_with(signature)) {
    scanner.file().fail_at_line(1, "this is no legacy VTK file: it starts with {}",
                                excerpt(first_line));
  }
  const auto version =
      parse<double>(trimmed(std::string_view(first_line).substr(signature.size())));
  scanner.rest_of_line();  // the title
  const Preamble preamble{version.value_or(0) >= 5, lower_case(scanner.word()) == "binary"};
  if (lower_case(scanner.word()) == "dataset") {
    const std::string_view kind = scanner.word();
    if (lower_case(kind) != "unstructured_grid") {
      scanner.fail("the data set is {}, not an unstructured grid", excerpt(kind));
    }
  }
  return preamble;
}

/// Moves past the keyword, in upper or lower case, where a count follows it.
void find_keyword(Scanner& scanner, std::string_view keyword) {
  for (const std::string& spelling : {std::string(keyword), lower_case(keyword)}) {
    for (Scanner probe = scanner; probe.skip_past(spelling);) {
      if (!parse<std::int64_t>(Scanner(probe).word())) continue;
      scanner.skip_bytes(scanner.bytes_left() - probe.bytes_left());
      return;
    }
  }
  scanner.file().fail("the file is cut short or damaged: it has no {}", keyword);
}

void check_cell_lists(Scanner& scanner, std::size_t cell_count, bool is_binary) {
  const std::size_t announced = scanner.checked_count(
      scanner.number<std::int64_t>(), is_binary ? sizeof(std::int32_t) : 2, "value");
  if (is_binary) scanner.rest_of_line();
  const auto next = [&] {
    return is_binary ? scanner.raw<std::int32_t>() : scanner.number<std::int64_t>();
  };
  std::size_t found = 0;
  for (std::size_t cell = 0; cell < cell_count; ++cell) {
    const std::size_t node_count = scanner.checked_count(next(), 2, "node");
    for (std::size_t i = 0; i < node_count; ++i) next();
    found += 1 + node_count;
  }
  if (found != announced) {
    scanner.fail("CELLS announces {}, but its cells have {}", counted(announced, "value"), found);
  }
}

}  // namespace

void check_legacy_cells(const FileContext& file) {
  const std::string bytes = file.read_all();
  Scanner scanner(file, bytes);
  if constexpr (std::endian::native == std::endian::little) scanner.swap_bytes();
  const Preamble preamble = read_preamble(scanner);

  find_keyword(scanner, "CELLS");
  std::size_t cell_count = scanner.checked_count(scanner.number<std::int64_t>(), 2, "cell");
  if (!preamble.has_offsets) {
    check_cell_lists(scanner, cell_count, preamble.is_binary);
  } else if (cell_count > 0) {
    --cell_count;  // it counts offsets
  }

  find_keyword(scanner, "CELL_TYPES");
  const std::size_t type_count = scanner.checked_count(
      scanner.number<std::int64_t>(), preamble.is_binary ? sizeof(std::int32_t) : 2, "cell type");
  if (type_count != cell_count) {
    scanner.fail("there are {} for {}", counted(type_count, "cell type"),
                 counted(cell_count, "cell"));
  }
}

}  // namespace tetrefine::io::vtk
