#include "abaqus/keywords.hpp"

#include <algorithm>

#include "common/text/text.hpp"

namespace tetrefine::io::abaqus {
namespace {

using Words = std::vector<std::string>;

/// The keywords that are read, with their parameters.
const std::map<std::string, Words>& mesh_keywords() {
  static const std::map<std::string, Words> keywords{
      {"NODE", {"NSET", "INPUT", "SYSTEM"}},
      {"ELEMENT", {"TYPE", "ELSET", "INPUT", "FILE", "SOLIDELEMENTNUMBERING"}},
      {"NSET", {"NSET", "ELSET", "GENERATE", "INPUT", "INSTANCE", "INTERNAL", "UNSORTED"}},
      {"ELSET", {"ELSET", "GENERATE", "INPUT", "INSTANCE", "INTERNAL", "UNSORTED"}},
      {"SURFACE",
       {"NAME", "TYPE", "COMBINE", "CROP", "INTERNAL", "DEFINITION", "FILLETRADIUS", "MAXRATIO",
        "NOOFFSET", "NOTHICK", "PROPERTY", "REGIONTYPE", "SCALETHICK", "TRIM"}},
      {"INCLUDE", {"INPUT"}},
      {"SYSTEM", {}},
      {"PART", {"NAME"}},
      {"INSTANCE", {"NAME", "PART"}}};
  return keywords;
}

/// Leaving these cards out would give a wrong mesh.
const Words& generators() {
  static const Words keywords{"NGEN",  "NFILL",  "NCOPY",  "NMAP",
                              "ELGEN", "ELCOPY", "IMPORT", "SYMMETRICMODELGENERATION"};
  return keywords;
}

Words all_keywords() {
  Words keywords{"HEADING", "ASSEMBLY", "END", "ENDPART", "ENDINSTANCE"};
  for (const auto& [keyword, parameters] : mesh_keywords()) keywords.push_back(keyword);
  keywords.insert(keywords.end(), generators().begin(), generators().end());
  return keywords;
}

/// The word that the text is, or else the only one that it starts; or nothing.
std::string completed(const Card& card, const std::string& text, const Words& words) {
  Words found;
  for (const std::string& word : words) {
    // CalculiX takes plurals too.
    if (text == word || text == word + 'S') return word;
    if (!text.empty() && word.starts_with(text)) found.push_back(word);
  }
  if (found.size() > 1) card.place.fail("{} may be short for {}", text, listed(found, "or"));
  return found.empty() ? "" : found.front();
}

}  // namespace

bool spell_out(Card& card) {
  static const Words keywords = all_keywords();
  if (std::string keyword = completed(card, card.keyword, keywords); !keyword.empty())
    card.keyword = std::move(keyword);
  if (std::ranges::count(generators(), card.keyword) > 0) {
    card.place.fail("{} is not supported; export the mesh with every node and element listed",
                    printable(card.title));
  }
  const auto known = mesh_keywords().find(card.keyword);
  if (known == mesh_keywords().end()) return false;
  for (auto& [name, value] : std::exchange(card.parameters, {})) {
    const std::string whole = completed(card, name, known->second);
    if (whole.empty()) {
      card.place.fail("the parameter {} of *{} is not supported, and could change the mesh",
                      excerpt(name), card.keyword);
    }
    card.parameters[whole] = value;
  }
  return true;
}

}  // namespace tetrefine::io::abaqus
