#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "common/files/file_context.hpp"

/// The rule for the files that go with a named mesh file: one that was neither named nor read is
/// never emptied or destroyed. Each check throws if the companion is in the way.
namespace tetrefine::io {

/// The file beside `path` with the extension, such as ".sol", in any letter case: lower case first.
[[nodiscard]] std::optional<std::filesystem::path> find_beside(const std::filesystem::path& path,
                                                               std::string_view extension);

/// For a companion that the mesh has contents for. They may replace those of the mesh whose named
/// file is replaced, so that a command can be run again. Where a solver's result could have that
/// name, they must end in our `signature`.
void check_filling(const FileContext& named, const std::filesystem::path& companion,
                   const Provenance& provenance, std::string_view signature = {},
                   std::string_view blank = {});

/// For one that the mesh has nothing for, and that would pass for the mesh's if it were left.
/// It is harmless if it holds only `blank`, the bytes that stand for nothing.
void check_emptying(const FileContext& named, const std::filesystem::path& companion,
                    const Provenance& provenance, std::string_view blank = {});

}  // namespace tetrefine::io
