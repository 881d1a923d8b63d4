#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/compile.h>

#include "common/files/file_context.hpp"
#include "common/records/sink.hpp"
#include "tetrefine/io.hpp"

namespace tetrefine::io::gmsh {

/// The values of a .msh file, written alike to its text and its binary form.
class Output : public Sink {
 public:
  Output(OutputFile& file, GmshVersion version, bool is_binary)
      : Sink(file), is_binary_(is_binary), is_version_4_(version == GmshVersion::v4_1) {}

  [[nodiscard]] bool is_binary() const { return is_binary_; }
  [[nodiscard]] bool is_version_4() const { return is_version_4_; }

  void real(double value) { put(value); }
  void point(const Point& p) {
    for (const double value : {p.x, p.y, p.z}) real(value);
  }
  void int32(std::int32_t value) { put(value); }
  /// A count, or the number of a node or element. Its width depends on the version.
  template <typename Integer>
  void size(Integer value) {
    is_version_4_ ? put(static_cast<std::int64_t>(value)) : put(static_cast<std::int32_t>(value));
  }

  void end_record() {
    if (!is_binary_) write("\n");
    starts_line_ = true;
  }
  /// Ends a section whose body may be binary.
  void end_section(std::string_view name) { print("{}$End{}\n", is_binary_ ? "\n" : "", name); }

 private:
  template <typename Value>
  void put(Value value) {
    if (is_binary_) return write_raw(value);
    char text[32] = " ";
    const char* end = fmt::format_to(text + 1, FMT_COMPILE("{}"), value);
    write({starts_line_ ? text + 1 : text, end});
    starts_line_ = false;
  }

  bool is_binary_;
  bool is_version_4_;
  bool starts_line_ = true;
};

/// The name as Gmsh can read it between double quotes, with the suffix after it.
[[nodiscard]] std::string held_name(std::string_view name, std::string_view suffix = {});
void warn_if_renamed(const FileContext& file, std::string_view name);

}  // namespace tetrefine::io::gmsh
