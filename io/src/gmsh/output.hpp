#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/files/file_context.hpp"
#include "common/records/sink.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io::gmsh {

/// The values of a .msh file, written alike to its text and its binary form.
class Output : public Sink {
 public:
  Output(OutputFile& file, GmshVersion version, bool binary)
      : Sink(file, binary), is_version_4_(version == GmshVersion::v4_1) {}

  [[nodiscard]] bool is_version_4() const { return is_version_4_; }

  void point(const Point& p) {
    for (const double value : {p.x, p.y, p.z}) add(value);
  }
  void int32(std::int32_t value) { add(value); }
  /// A count, or the number of a node or element. Its width depends on the version.
  template <typename Integer>
  void size(Integer value) {
    is_version_4_ ? add(static_cast<std::int64_t>(value)) : add(static_cast<std::int32_t>(value));
  }

  /// Ends a section whose body may be binary.
  void end_section(std::string_view name) { print("{}$End{}\n", is_binary() ? "\n" : "", name); }

 private:
  bool is_version_4_;
};

/// The name as Gmsh can read it between double quotes, with the suffix after it.
[[nodiscard]] std::string held_name(std::string_view name, std::string_view suffix = {});
void warn_if_renamed(const FileContext& file, std::string_view name);

}  // namespace tetrefine::io::gmsh
