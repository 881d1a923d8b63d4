#include "calls.hpp"

#ifdef TETREFINE_HAS_IO
#include "tetrefine/io.hpp"
#endif

namespace tetrefine::c {
namespace {

/// A file, and what the caller has asked of it.
class File {
 public:
  File(const char* path, const tetrefine_file_options* options)
      : path_(required(path, "path")), options_(read_struct(options, "options")) {}

  void warn(const std::string& message) const {
    if (options_.on_warning) options_.on_warning(message.c_str(), options_.user_data);
  }

#ifdef TETREFINE_HAS_IO
  /// Only its fields may be wanted, which no option is to change.
  [[nodiscard]] MeshData read(bool for_fields) const {
    io::ReadOptions reading{.linear = options_.linear != 0 && !for_fields,
                            .tets_only = options_.tets_only != 0,
                            .on_warning = [this](const Message& message) { warn(message); },
                            .mesh_only = options_.mesh_only != 0 || for_fields};
    if (options_.region_field && !for_fields) reading.region_field = options_.region_field;
    return io::read_mesh(path_, reading);
  }

  void write(const Mesh& mesh) const {
    io::write_mesh(path_, mesh,
                   {options_.ascii != 0, options_.compress != 0,
                    options_.msh_version_2 != 0 ? io::GmshVersion::v2_2 : io::GmshVersion::v4_1,
                    [this](const Message& message) { warn(message); }});
  }
#else
  [[nodiscard]] MeshData read(bool /*for_fields*/) const { throw no_formats(); }
  void write(const Mesh& /*mesh*/) const { throw no_formats(); }
  [[nodiscard]] Error no_formats() const {
    return Error(path_ + ": this build has no file formats, since TETREFINE_IO was off");
  }
#endif

 private:
  std::string path_;
  tetrefine_file_options options_;
};

}  // namespace
}  // namespace tetrefine::c

using namespace tetrefine;
using namespace tetrefine::c;

tetrefine_status tetrefine_mesh_read(const tetrefine_context* context, const char* path,
                                     const tetrefine_file_options* options, tetrefine_mesh** mesh) {
  return produce(mesh, [&] {
    const Context& engine = engine_of(context);
    return Mesh(engine, File(path, options).read(/*for_fields=*/false));
  });
}

tetrefine_status tetrefine_mesh_write(const tetrefine_mesh* mesh, const char* path,
                                      const tetrefine_file_options* options) {
  return guarded([&] { File(path, options).write(engine_of(mesh)); });
}

tetrefine_status tetrefine_mesh_fields_from(tetrefine_mesh* mesh, const char* path,
                                            const tetrefine_file_options* options) {
  return guarded([&] {
    const File file(path, options);
    const TakenFields taken = engine_of(mesh).fields_from(file.read(/*for_fields=*/true));
    for (const std::string& warning : taken.warnings) file.warn(warning);
  });
}
