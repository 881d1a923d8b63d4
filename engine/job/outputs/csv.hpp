#pragma once

#include <string>
#include <string_view>

namespace tetrefine::job {

/// The text as one CSV field that a spreadsheet shows and does not run: quoted as in RFC 4180,
/// and with an apostrophe before what would start a formula. A number with a sign stays a number.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace tetrefine::job
