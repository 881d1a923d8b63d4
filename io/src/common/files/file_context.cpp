#include "common/files/file_context.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <unistd.h>

#include "common/text/text.hpp"
#include "tetrefine/errors.hpp"
#include "tetrefine/huge_pages.hpp"

namespace tetrefine::io {

std::string FileContext::extension() const { return lower_case(path_.extension().string()); }

bool FileContext::can_be_read_twice() const {
  std::error_code unknown;
  return is_regular_file(path_, unknown);
}

void FileContext::require_readable() const {
  if (::access(path_.c_str(), R_OK) != 0) {
    fail("cannot be read: {}", std::generic_category().message(errno));
  }
  if (std::error_code unknown; is_directory(path_, unknown)) fail("cannot be read: it is a folder");
  std::error_code unnamed;  // as for a pipe
  const std::filesystem::path place = std::filesystem::canonical(path_, unnamed);
  if (provenance_ != nullptr && !unnamed) provenance_->files.push_back(place.string());
}

std::string FileContext::read_all() const {
  require_readable();
  std::error_code no_size;  // as for a pipe, which takes several reads
  const std::size_t expected = std::filesystem::file_size(path_, no_size);
  std::ifstream stream(path_, std::ios::binary);
  std::string bytes;
  std::size_t size = 0;
  for (std::size_t room = no_size ? 4096 : expected + 1; stream; room *= 2) {
    detail::resize_in_huge_pages(bytes, room);
    stream.read(bytes.data() + size, static_cast<std::streamsize>(room - size));
    size += static_cast<std::size_t>(stream.gcount());
  }
  if (!stream.eof()) fail("cannot be read: {}", std::generic_category().message(errno));
  bytes.resize(size);
  return bytes;
}

void FileContext::warn_if_cut(std::string_view text) const {
  text = text.substr(0, text.find_last_not_of(" \t,") + 1);
  if (text.empty() || !(is_digit(text.back()) || text.back() == '.')) return;
  warn("the last line has no end, so the file may be cut short");
}

void FileContext::fail_at(std::string_view place, const Message& cause) const {
  throw InvalidInput(
      cause.after(fmt::format("{}{}{}: ", path_.string(), place.empty() ? "" : ", ", place)));
}

bool was_read(const std::filesystem::path& path, const Provenance& provenance) {
  std::error_code missing;
  const std::filesystem::path place = std::filesystem::canonical(path, missing);
  return !missing && std::ranges::count(provenance.files, place.string()) > 0;
}

}  // namespace tetrefine::io
