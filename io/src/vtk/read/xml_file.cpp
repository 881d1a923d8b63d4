#include "vtk/read/xml_file.hpp"

#include <new>
#include <optional>

#include <vtkCommand.h>
#include <vtkInputStream.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkObjectFactory.h>
#include <vtkTypeTraits.h>
#include <vtkXMLDataParser.h>
#include <vtkZLibDataCompressor.h>

namespace tetrefine::io::vtk {
namespace {

/// VTK frees its tree by recursion, and looks through all of an element's attributes to add one.
constexpr int max_xml_depth = 64;
constexpr int max_attributes = 4096;

/// Nothing for an array whose values are inline.
std::optional<vtkTypeInt64> appended_offset(XmlElement& array) {
  if (array.GetAttribute("offset") == nullptr) return std::nullopt;
  return parse<std::int64_t>(trimmed(array.GetAttribute("offset"))).value_or(-1);
}

bool is_text(XmlElement& array) {
  return !appended_offset(array) && attribute(array, "format") != "binary";
}

std::size_t size_of_regular(const FileContext& file) {
  file.require_readable();
  if (!file.can_be_read_twice()) file.fail("cannot be read: VTK needs a regular file");
  return std::filesystem::file_size(file.path());
}

vtkSmartPointer<vtkDataCompressor> make_compressor(const FileContext& file, std::string_view name) {
  if (name == "vtkZLibDataCompressor") return vtkSmartPointer<vtkZLibDataCompressor>::New();
  if (name == "vtkLZ4DataCompressor") return vtkSmartPointer<vtkLZ4DataCompressor>::New();
  if (name == "vtkLZMADataCompressor") return vtkSmartPointer<vtkLZMADataCompressor>::New();
  file.fail("the compressor {} is unknown", excerpt(name));
}

}  // namespace

/// Bounds the tree, and looks at the header of an array before VTK makes room for what that says.
class XmlParser : public vtkXMLDataParser {
 public:
  static XmlParser* New() { VTK_STANDARD_NEW_BODY(XmlParser); }

  /// The first thing that went wrong.
  std::string fault;

  /// The object's messages become faults, and are not printed.
  void listen_to(vtkObject& object) {
    object.AddObserver(vtkCommand::ErrorEvent, this, &XmlParser::note_message);
    object.AddObserver(vtkCommand::WarningEvent, this, &XmlParser::note_message);
  }

  /// The tree holds no array's text. VTK would read 7.5 as an integer, and -inf without its sign.
  std::string text_of(XmlElement& array) {
    SeekInlineDataPosition(&array);
    std::string text;
    std::getline(*Stream, text, '<');
    if (Stream->bad()) throw std::bad_alloc();  // which the stream has caught
    return text;
  }

  /// What the array's header says that it unpacks to. Nothing if the file cannot hold the array.
  std::optional<double> unpacked_bytes(XmlElement& array, std::uint64_t file_bytes) {
    const std::optional<vtkTypeInt64> offset = appended_offset(array);
    if (offset && (AppendedDataPosition == 0 || static_cast<std::uint64_t>(*offset) > file_bytes)) {
      return std::nullopt;
    }
    vtkInputStream& header = open(array);
    const std::optional<std::uint64_t> size = next_word(header);  // in blocks, if compressed
    if (!size || *size > file_bytes) return std::nullopt;
    if (Compressor == nullptr || *size == 0) return static_cast<double>(*size);
    const std::uint64_t block_bytes = next_word(header).value_or(0);
    const std::uint64_t last_bytes = next_word(header).value_or(0);
    if (block_bytes == 0 || last_bytes > block_bytes) return std::nullopt;
    for (std::uint64_t block = 0; block < *size; ++block) {
      const std::uint64_t packed = next_word(header).value_or(0);
      if (packed == 0 || packed > file_bytes) return std::nullopt;
      file_bytes -= packed;
    }
    return static_cast<double>(*size - 1) * static_cast<double>(block_bytes) +
           static_cast<double>(last_bytes == 0 ? block_bytes : last_bytes);
  }

  template <typename Value>
  bool unpack(XmlElement& array, std::vector<Value>& values) {
    if (Compressor == nullptr) {  // VTK's own way takes a part of the bytes for all
      const std::size_t bytes = values.size() * sizeof(Value);
      vtkInputStream& stream = open(array);
      if (stream.Seek(HeaderType / 8) == 0 || stream.Read(values.data(), bytes) != bytes)
        return false;
      PerformByteSwap(values.data(), values.size(), sizeof(Value));
      return true;
    }
    const std::optional<vtkTypeInt64> offset = appended_offset(array);
    constexpr int type = vtkTypeTraits<Value>::VTK_TYPE_ID;
    const std::size_t count =
        offset ? ReadAppendedData(*offset, values.data(), 0, values.size(), type)
               : ReadInlineData(&array, 0, values.data(), 0, values.size(), type);
    return count == values.size() && fault.empty();
  }

 protected:
  void StartElement(const char* name, const char** attributes) override {
    if (++depth_ > max_xml_depth) {
      if (fault.empty()) fault = fmt::format("elements nest more than {} deep", max_xml_depth);
      return;
    }
    int count = 0;
    while (attributes[2 * count] != nullptr) ++count;
    if (count > max_attributes) {
      fault = fmt::format("an element has more than {} attributes", max_attributes);
      attributes += 2 * count;
    }
    vtkXMLDataParser::StartElement(name, attributes);
  }
  void EndElement(const char* name) override {
    if (depth_-- <= max_xml_depth) vtkXMLDataParser::EndElement(name);
  }

 private:
  /// The text is "ERROR: In source.cxx, line 9\nvtkClass (0x1234): cause\n\n".
  void note_message(vtkObject* /*sender*/, unsigned long /*event*/, void* text) {
    const std::string_view message = static_cast<const char*>(text);
    const std::size_t colon = message.find("): ");
    if (fault.empty())
      fault = printable(trimmed(message.substr(colon == message.npos ? 0 : colon + 2)));
  }

  /// The bytes of a binary array, from its header on.
  vtkInputStream& open(XmlElement& array) {
    const std::optional<vtkTypeInt64> offset = appended_offset(array);
    offset ? SeekG(AppendedDataPosition + *offset) : SeekInlineDataPosition(&array);
    vtkInputStream& stream = offset ? *AppendedDataStream : *InlineDataStream;
    stream.SetStream(Stream);
    stream.StartReading();
    return stream;
  }

  std::optional<std::uint64_t> next_word(vtkInputStream& header) {
    const auto read = [&](auto word) -> std::optional<std::uint64_t> {
      if (header.Read(&word, sizeof word) != sizeof word) return std::nullopt;
      PerformByteSwap(&word, 1, sizeof word);
      return word;
    };
    return HeaderType == 64 ? read(std::uint64_t{}) : read(std::uint32_t{});
  }

  int depth_ = 0;
};

std::string attribute(XmlElement& element, const char* name) {
  const char* value = element.GetAttribute(name);
  return value == nullptr ? "" : value;
}

XmlFile::XmlFile(const FileContext& file, const char* type)
    : file_(file),
      file_bytes_(size_of_regular(file)),
      allowance_(file, file_bytes_),
      stream_(file.path(), std::ios::binary),
      parser_(vtkSmartPointer<XmlParser>::New()) {
  parser_->listen_to(*parser_);
  parser_->SetStream(&stream_);
  if (parser_->Parse() == 0 || !parser_->fault.empty()) {
    file.fail("the file is cut short or damaged: {}", parser_->fault);
  }
  XmlElement& root = *parser_->GetRootElement();
  data_set_ = root.FindNestedElementWithName(type);
  if (data_set_ == nullptr) {
    file.fail("the file has no {}; its type is {}", type, excerpt(attribute(root, "type")));
  }
  if (const std::string version = attribute(root, "version"); parse<double>(version) >= 3) {
    file.fail("version {} of the format is unknown", version);
  }
  if (const char* name = root.GetAttribute("compressor")) {
    parser_->SetCompressor(make_compressor(file, name));
    parser_->listen_to(*parser_->GetCompressor());
  }
}

XmlFile::~XmlFile() = default;

Numbers XmlFile::numbers(XmlElement& array, StoredType type, std::size_t count) {
  // VTK would unpack the first block of an empty array too, whatever size that claims.
  if (count == 0 || is_text(array)) return parse_text(array, type, count);
  return visit_type(type, [&]<typename Value>(std::span<const Value>) {
    if (count > count_bytes(array) / sizeof(Value)) refuse_short(array, count);
    allowance_.spend(count, sizeof(double), "its arrays");
    std::vector<Value> values;
    detail::resize_in_huge_pages(values, count);
    if (!parser_->unpack(array, values)) refuse_short(array, count);
    if constexpr (std::is_constructible_v<Numbers, std::vector<Value>>) {
      return Numbers(std::move(values));
    } else {
      return collect(count, [next = values.begin()]() mutable { return *next++; });
    }
  });
}

Numbers XmlFile::bits(XmlElement& array, std::size_t count) {
  if (is_text(array)) return parse_text(array, StoredType::uint8, count);
  const Numbers bytes = numbers(array, StoredType::uint8, (count + 7) / 8);
  allowance_.spend(count, sizeof(double), "its arrays");
  return unpack_bits(bytes, count);
}

/// In every format, the values are the codes of the letters, with a 0 after each string.
std::vector<std::string> XmlFile::strings(XmlElement& array, std::size_t count) {
  if (count == 0) return {};
  const std::size_t size = is_text(array) ? count_words(array) : count_bytes(array);
  if (count > size) refuse_short(array, count);
  allowance_.spend(count, sizeof(std::string), "its arrays");
  // Text has them with or without a sign, as the writer's `char` is.
  const Numbers codes = numbers(array, is_text(array) ? StoredType::int16 : StoredType::int8, size);
  std::vector<std::string> found(count);
  auto next = found.begin();
  for (const std::int64_t code : std::get<Field::Integers>(codes)) {
    if (code != 0) {
      *next += static_cast<char>(code);
      continue;
    }
    *next = as_utf8(*next);
    if (++next == found.end()) return found;
  }
  refuse_short(array, count);
}

Numbers XmlFile::parse_text(XmlElement& array, StoredType type, std::size_t count) {
  const std::string text = count == 0 ? "" : parser_->text_of(array);
  Scanner words(file_, text);
  if (count > words.bytes_left()) refuse_short(array, count);
  return parse_numbers(words, type, count, [&](std::string_view word) {
    if (word.empty()) refuse_short(array, count);
    file_.fail("the array {} holds {}, which is no value of the type {}",
               excerpt(attribute(array, "Name")), excerpt(word), attribute(array, "type"));
  });
}

std::size_t XmlFile::count_words(XmlElement& array) {
  const std::string text = parser_->text_of(array);
  std::size_t count = 0;
  for (Scanner words(file_, text); !words.word().empty();) ++count;
  return count;
}

std::size_t XmlFile::count_bytes(XmlElement& array) {
  const std::optional<double> claimed = parser_->unpacked_bytes(array, file_bytes_);
  if (!claimed) {
    file_.fail("the file is cut short or damaged: the values of the array {} do not fit in it",
               excerpt(attribute(array, "Name")));
  }
  const auto bytes = static_cast<std::size_t>(std::min(*claimed, 0x1p62));
  if (parser_->GetCompressor() != nullptr) allowance_.spend(bytes, 1, "its compressed arrays");
  return bytes;
}

void XmlFile::refuse_short(XmlElement& array, std::size_t count) const {
  file_.fail("the file is cut short or damaged: the array {} lacks some of its {}{}",
             excerpt(attribute(array, "Name")), counted(count, "value"),
             parser_->fault.empty() ? "" : "; VTK says: " + parser_->fault);
}

}  // namespace tetrefine::io::vtk
