#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/mesh/notes.hpp"
#include "common/records/records.hpp"
#include "common/records/scanner.hpp"
#include "common/text/distinct_names.hpp"
#include "medit/keywords.hpp"

namespace tetrefine::io::medit {

/// The values of a mesh or solution file, read alike from its text and its binary form.
class Input : public Scanner {
 public:
  /// Reads the header. The first bytes tell text from binary, whatever the extension.
  Input(const FileContext& file, std::string_view bytes);

  [[nodiscard]] bool has_single_precision() const { return is_binary() && version_ == 1; }
  [[nodiscard]] RecordForm form() const {
    return is_binary() ? RecordForm::binary : RecordForm::words;
  }

  /// The title of the next section, or nothing at the end. Checks and passes `Dimension`.
  std::optional<Keyword> next_section();
  /// Moves past the body of the section whose title was just read.
  void skip_section();
  /// The same for one that the mesh will lack, whose title is added to the others.
  void leave_out_section(const Keyword& keyword, DistinctNames& titles);
  /// Throws unless the body that was just read ends where the next section starts.
  void check_section_end() const { Input(*this).next_section(); }
  /// Call after the last section.
  void warn_if_cut() const;
  /// Those after `End`, in text and in binary. Call after the last section.
  [[nodiscard]] Notes notes() const;

  double real() { return version_ == 1 ? next_value<float>() : next_value<double>(); }
  std::int64_t integer() { return version_ == 4 ? next_value<std::int64_t>() : small(); }
  /// An integer that has four bytes in every version.
  std::int64_t small() { return next_value<std::int32_t>(); }
  std::int32_t reference() { return in_32_bits(integer(), "reference"); }
  /// Reads the number, from 1, of one of `count` things, and returns its position.
  Index position(std::size_t count, std::string_view noun) {
    const std::int64_t number = integer();
    if (number < 1 || static_cast<std::size_t>(number) > count) fail_absent(number, count, noun);
    return static_cast<Index>(number - 1);
  }

  /// A count of things that each take so many values, checked against the file's size.
  std::size_t count(std::size_t values_each, std::string_view noun);

 private:
  [[noreturn]] void fail_absent(std::int64_t number, std::size_t count,
                                std::string_view noun) const;
  std::string_view word_outside_comments();
  Keyword text_keyword();
  Keyword binary_keyword();

  bool lacks_end_ = false;
  std::int64_t version_ = 0;
  /// In binary, where the next section starts; 0 if there is none.
  std::size_t next_offset_ = 0;
};

}  // namespace tetrefine::io::medit
