#pragma once

#include <string>

#include "tetrefine/output_file.hpp"
#include "vtk/write/grid_arrays.hpp"

/// The ways in which an array's values go into a file.
namespace tetrefine::io::vtk {

/// In this machine's byte order.
void write_raw(OutputFile& output, const Array& array);
void write_big_endian(OutputFile& output, const Array& array);
/// Each real has the fewest digits that give it back bit for bit.
void write_text(OutputFile& output, const Array& array);

/// The zlib blocks of the XML format, after their table of 64-bit sizes.
[[nodiscard]] std::vector<std::string> compress(const Array& array);

/// Whether VTK can read the arrays back from text. If not, warns that the file will be binary.
[[nodiscard]] bool fits_text(const FileContext& file, const Attributes& attributes,
                             bool (*is_readable)(double));

}  // namespace tetrefine::io::vtk
