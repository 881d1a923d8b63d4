#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "command.hpp"

/// Other people's meshes, which are not part of the project: they lie in ../shared/corpus.
namespace tetrefine::app_test {

inline std::string corpus_file(const std::string& name) {
  return source_folder() / "../shared/corpus" / name;
}

/// What the manifest says of one file, by the names of its columns.
using ManifestRow = std::map<std::string, std::string>;

inline std::vector<ManifestRow> read_manifest() {
  std::ifstream file(corpus_file("MANIFEST.tsv"));
  std::string header;
  std::getline(file, header);

  std::vector<ManifestRow> rows;
  for (std::string line; std::getline(file, line);) {
    ManifestRow& row = rows.emplace_back();
    std::istringstream names(header);
    std::istringstream values(line);
    for (std::string name; std::getline(names, name, '\t');) std::getline(values, row[name], '\t');
  }
  return rows;
}

}  // namespace tetrefine::app_test
