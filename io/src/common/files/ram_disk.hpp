#pragma once

#include <string_view>

namespace tetrefine::io {

/// Appends many bytes to a file on a RAM disk, on all threads. There the time goes into finding
/// pages, which `write` does on one thread at a time. The file must be open for reading too.
///
/// Returns false, with the position unchanged, if it would not pay or has failed. Writing the same
/// bytes in the ordinary way then tells the cause.
[[nodiscard]] bool append_to_ram_disk(int descriptor, std::string_view bytes);

}  // namespace tetrefine::io
