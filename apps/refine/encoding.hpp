#pragma once

#include <filesystem>
#include <string_view>

#include "console.hpp"
#include "options.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::app {

/// `extension` is in lower case, with its dot. The path's may be in any case.
[[nodiscard]] bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// What `--ascii`, `--compress` and `--msh-version`, or the input in its absence, ask of a writer.
[[nodiscard]] io::WriteOptions encoding_of(const Options& options);

/// Warns of each of those options that no output has.
void warn_of_unused_encodings(const Options& options, Console& console);

}  // namespace tetrefine::app
