#include "tetrefine/io.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <new>
#include <string_view>

#include "common/files/companions.hpp"
#include "common/files/limits.hpp"
#include "common/files/parallel.hpp"
#include "common/mesh/download.hpp"
#include "common/mesh/mesh_edits.hpp"
#include "common/records/counting.hpp"
#include "common/text/text.hpp"
#include "formats.hpp"
#include "tetrefine/errors.hpp"

namespace tetrefine::io {
namespace {

/// How a format numbers its nodes.
enum class Numbering {
  /// By position. The mesh's own numbers are kept beside those.
  from_zero,
  /// The same, but they are lost.
  only_from_zero,
  from_one,
  /// From 0 if the mesh's own numbers start there.
  from_zero_or_one,
  /// Any numbers from 1 up.
  own,
};

struct Format {
  std::string_view extension;
  MeshData (*read_mesh)(const FileContext&, const ReadOptions&) = nullptr;
  std::vector<OutputFile> (*stage_mesh)(const FileContext&, const MeshData&,
                                        const WriteOptions&) = nullptr;
  /// For a format that can be written while the mesh is downloaded.
  std::vector<OutputFile> (*stream_mesh)(const FileContext&, const MeshStream&,
                                         const WriteOptions&) = nullptr;
  PointCloud (*read_points)(const FileContext&, const PointOptions&) = nullptr;
  Paths (*list_files)(const FileContext&, Access) = nullptr;
  /// Throws if the format needs a library that this build lacks.
  void (*require_library)(const FileContext&) = nullptr;
  Numbering numbering = Numbering::from_zero;
  /// Each zone counts its own nodes.
  bool has_zones = false;
  bool drops_loose_nodes = false;
};

constexpr Format exodus_format(std::string_view extension) {
  return {.extension = extension,
          .read_mesh = read_exodus,
          .stage_mesh = stage_exodus,
          .require_library = require_exodus,
          .numbering = Numbering::own};
}

constexpr Format xdmf_format(std::string_view extension) {
  return {.extension = extension,
          .read_mesh = read_xdmf,
          .stage_mesh = stage_xdmf,
          .list_files = list_xdmf_files,
          .require_library = require_xdmf,
          .numbering = Numbering::only_from_zero};
}

constexpr std::array formats{
    Format{.extension = ".msh",
           .read_mesh = read_gmsh,
           .stage_mesh = stage_gmsh,
           .numbering = Numbering::own},
    Format{.extension = ".vtu",
           .read_mesh = read_vtk_xml,
           .stage_mesh = stage_vtk_xml,
           .stream_mesh = stream_vtk_xml},
    Format{.extension = ".vtk", .read_mesh = read_vtk_legacy, .stage_mesh = stage_vtk_legacy},
    Format{.extension = ".pvtu",
           .read_mesh = read_vtk_pieces,
           .stage_mesh = stage_vtk_piece,
           .list_files = list_vtk_pieces},
    Format{.extension = ".mesh",
           .read_mesh = read_medit,
           .stage_mesh = stage_medit,
           .list_files = list_medit_files,
           .numbering = Numbering::from_one},
    Format{.extension = ".meshb",
           .read_mesh = read_medit,
           .stage_mesh = stage_medit,
           .list_files = list_medit_files,
           .numbering = Numbering::from_one},
    Format{.extension = ".node",
           .read_mesh = read_tetgen,
           .stage_mesh = stage_tetgen,
           .read_points = read_tetgen_points,
           .list_files = list_tetgen_files,
           .numbering = Numbering::from_zero_or_one},
    Format{.extension = ".ele",
           .read_mesh = read_tetgen,
           .stage_mesh = stage_tetgen,
           .list_files = list_tetgen_files,
           .numbering = Numbering::from_zero_or_one},
    Format{.extension = ".inp",
           .read_mesh = read_abaqus,
           .stage_mesh = stage_abaqus,
           .list_files = list_abaqus_files,
           .numbering = Numbering::own},
    exodus_format(".exo"),
    exodus_format(".e"),
    exodus_format(".g"),
    exodus_format(".gen"),
    exodus_format(".ex2"),
    Format{.extension = ".cgns",
           .read_mesh = read_cgns,
           .stage_mesh = stage_cgns,
           .require_library = require_cgns,
           .numbering = Numbering::from_one,
           .has_zones = true},
    xdmf_format(".xdmf"),
    xdmf_format(".xmf"),
    Format{.extension = ".su2",
           .read_mesh = read_su2,
           .stage_mesh = stage_su2,
           .numbering = Numbering::only_from_zero,
           .has_zones = true,
           .drops_loose_nodes = true},
    Format{.extension = ".frd", .read_mesh = read_calculix_result},
    Format{.extension = ".xyz", .read_points = read_table},
    Format{.extension = ".csv", .read_points = read_table},
    Format{.extension = ".txt", .read_points = read_table},
    Format{.extension = ".ply", .read_points = read_ply},
    Format{.extension = ".npy", .read_points = read_npy},
    Format{.extension = ".vtp", .read_points = read_vtk_points},
};

/// A word for a shell.
std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '/' || c == '_' || c == '-';
  };
  if (std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

/// Throws for a format that Gmsh converts, and gives the command.
void refer_to_gmsh(const FileContext& file, Access access) {
  constexpr auto names = std::to_array<std::array<std::string_view, 2>>(
      {{".bdf", "Nastran"}, {".nas", "Nastran"}, {".med", "MED"}, {".unv", "UNV"}});
  for (const auto& [extension, name] : names) {
    if (extension != file.extension()) continue;
    const std::string own = for_shell(file.path().string());
    const std::string msh =
        for_shell(std::filesystem::path(file.path()).replace_extension(".msh").string());
    if (access == Access::read)
      file.fail("{} files are not read; convert it with: gmsh {} -save -o {}", name, own, msh);
    file.fail("{} files are not written; write {} and convert it with: gmsh {} -save -o {}", name,
              msh, msh, own);
  }
}

/// The file's format, which must have the given ability.
template <typename Function>
const Format& find_format(const FileContext& file, Function Format::*ability,
                          std::string_view action) {
  const std::string extension = file.extension();
  std::vector<std::string> able;
  for (const Format& format : formats) {
    if (format.*ability == nullptr) continue;
    if (format.extension == extension) {
      if (format.require_library != nullptr) format.require_library(file);
      return format;
    }
    able.emplace_back(format.extension);
  }
  file.fail("cannot {} a file with {}; use {}", action,
            extension.empty() ? "no extension" : "the extension " + extension, listed(able, "or"));
}

const Format& output_format(const FileContext& file) {
  refer_to_gmsh(file, Access::write);
  return find_format(file, &Format::stage_mesh, "write a mesh to");
}

/// Whether a cell still has a number from its file that no count of the elements would give.
bool has_sparse_cell_numbers(const MeshData& mesh) {
  if (mesh.provenance.numbers_are_positions) return false;
  std::int64_t count = std::ssize(mesh.cells.numbers);
  for (int block = 0; block < block_count(mesh); ++block) {
    if (block != 3) count += static_cast<std::int64_t>(count_of(mesh, block));
  }
  return std::ranges::any_of(mesh.cells.numbers, [&](std::int64_t number) {
    return number > count && number <= mesh.provenance.highest_element_number;
  });
}

std::int64_t first_number(const Format& format, const MeshData& mesh) {
  if (format.numbering == Numbering::from_zero_or_one)
    return !mesh.vertex_numbers.empty() && mesh.vertex_numbers.front() == 0 ? 0 : 1;
  return format.numbering <= Numbering::only_from_zero ? 0 : 1;
}

void warn_of_lost_numbers(const FileContext& file, const Format& format, const MeshData& mesh) {
  if (format.numbering == Numbering::from_zero) return;
  const bool has_numbers = format.numbering == Numbering::own;
  if (!only_count(mesh.vertex_numbers) &&
      (!has_numbers || std::ranges::min(mesh.vertex_numbers) < 1)) {
    file.warn("the format has no node numbers{}; the nodes keep their order, counted from {}",
              has_numbers ? " under 1" : "", first_number(format, mesh));
  }
  if (!has_numbers && has_sparse_cell_numbers(mesh)) {
    file.warn("the format has no element numbers; the elements keep their order");
  }
}

bool loses_deck(const FileContext& file, const Provenance& provenance) {
  return provenance.deck != nullptr && file.extension() != ".inp";
}

constexpr std::string_view deck_contents = "the deck's materials, loads and steps";

template <typename Stage>
std::vector<OutputFile> stage_within_memory(const FileContext& file, const Stage& stage) {
  try {
    std::vector<OutputFile> outputs;
    run_uncancelled([&] { outputs = stage(); });
    return outputs;
  } catch (const std::bad_alloc&) {
    throw TooLarge::on_host(file.path().string() + ": out of memory on the host, in writing it", 1);
  }
}

void check_losses(const FileContext& file, const Format& format, const MeshData& mesh) {
  check_replacement(file.path(), mesh.provenance);
  warn_of_lost_numbers(file, format, mesh);
  if (loses_deck(file, mesh.provenance)) file.warn("left out {}", deck_contents);
}

template <typename Read>
auto within_memory(const std::filesystem::path& path, const Read& read) {
  try {
    decltype(read()) result;
    run_uncancelled([&] { result = read(); });
    return result;
  } catch (const std::bad_alloc&) {
    std::error_code no_size;
    const std::size_t size = std::filesystem::file_size(path, no_size);
    std::string message = path.string() + ": there is not enough memory to read it";
    if (no_size) throw TooLarge(message, 1);
    message += "; the file alone has " + counted(size, "byte");
    throw TooLarge(message, std::max<std::size_t>(size, 1));
  }
}

}  // namespace

MeshData read_mesh(const std::filesystem::path& path, const ReadOptions& options) {
  Provenance noted;
  const FileContext file(path, options.on_warning, &noted);
  refer_to_gmsh(file, Access::read);
  const Format& format = find_format(file, &Format::read_mesh, "read a mesh from");
  MeshData mesh = within_memory(path, [&] { return format.read_mesh(file, options); });
  mesh.provenance.files = std::move(noted.files);
  mesh.provenance.left_out = std::move(noted.left_out);
  return mesh;
}

std::vector<OutputFile> stage_mesh(const std::filesystem::path& path, const MeshData& mesh,
                                   const WriteOptions& options) {
  const FileContext file(path, options.on_warning);
  const Format& format = output_format(file);
  check_arrays(file, mesh);
  check_losses(file, format, mesh);
  return stage_within_memory(file, [&] { return format.stage_mesh(file, mesh, options); });
}

std::vector<OutputFile> stage_mesh(const std::filesystem::path& path, MeshStream mesh,
                                   const WriteOptions& options) {
  const FileContext file(path, options.on_warning);
  const Format& format = output_format(file);
  check_losses(file, format, mesh.rest);
  return stage_within_memory(file, [&] {
    return format.stream_mesh != nullptr
               ? format.stream_mesh(file, mesh, options)
               : format.stage_mesh(file, download_whole(std::move(mesh)), options);
  });
}

void write_mesh(const std::filesystem::path& path, const MeshData& mesh,
                const WriteOptions& options) {
  std::vector<OutputFile> outputs = stage_mesh(path, mesh, options);
  OutputFile::commit_all(outputs);
}

void write_mesh(const std::filesystem::path& path, MeshStream mesh, const WriteOptions& options) {
  std::vector<OutputFile> outputs = stage_mesh(path, std::move(mesh), options);
  OutputFile::commit_all(outputs);
}

void check_mesh_output(const std::filesystem::path& path) {
  output_format(FileContext(path));
  for (const std::filesystem::path& file : files_of(path, Access::write)) OutputFile::check(file);
}

void check_replacement(const std::filesystem::path& path, const Provenance& provenance) {
  std::vector<std::string> lacking = provenance.left_out;
  if (loses_deck(FileContext(path), provenance)) lacking.emplace_back(deck_contents);
  for (const std::filesystem::path& file : files_of(path, Access::write)) {
    check_filling(FileContext(path), file, provenance);
    if (lacking.empty() || !was_read(file, provenance)) continue;
    FileContext(file).fail("cannot be replaced by a mesh that lacks {}; write to another name",
                           listed(lacking));
  }
}

Paths files_of(const std::filesystem::path& path, Access access) {
  const FileContext file(path);
  const auto format = std::ranges::find(formats, file.extension(), &Format::extension);
  if (format == formats.end() || format->list_files == nullptr) return {path};
  try {
    Paths files = within_memory(path, [&] { return format->list_files(file, access); });
    std::erase(files, path);
    files.insert(files.begin(), path);
    return files;
  } catch (const InvalidInput&) {
    return {path};  // Reading it will name the fault.
  }
}

NodeNumbers::NodeNumbers(const std::filesystem::path& path, const MeshData& mesh) {
  const FileContext file(path);
  const Format& format = output_format(file);
  if (format.has_zones) positions_ = positions_in_zones(mesh, format.drops_loose_nodes);
  const std::vector<std::int64_t>& given = mesh.vertex_numbers;
  if (format.numbering == Numbering::own && !given.empty() && std::ranges::min(given) >= 1)
    given_ = &given;
  first_ = first_number(format, mesh);
}

std::int64_t NodeNumbers::of(Index vertex) const {
  if (!positions_.empty()) return positions_.at(vertex) < 0 ? -1 : first_ + positions_[vertex];
  return given_ != nullptr ? given_->at(vertex) : first_ + vertex;
}

bool is_point_file(const std::filesystem::path& path) {
  const auto format = std::ranges::find(formats, FileContext(path).extension(), &Format::extension);
  if (format == formats.end() || format->read_points == nullptr) return false;
  return format->read_mesh == nullptr || !has_tetgen_cells(path);
}

PointCloud read_points(const std::filesystem::path& path, const PointOptions& options) {
  const FileContext file(path, options.on_warning);
  const Format& format = find_format(file, &Format::read_points, "read points from");
  PointCloud cloud = within_memory(path, [&] { return format.read_points(file, options); });
  check_field_count(file, cloud.fields.size());
  return cloud;
}

}  // namespace tetrefine::io
