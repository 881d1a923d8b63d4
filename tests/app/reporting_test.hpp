#pragma once

#include <nlohmann/json.hpp>

#include "command.hpp"

namespace tetrefine::app_test {

/// For runs whose mesh and report are looked at.
class ReportingTest : public CommandTest {
 protected:
  [[nodiscard]] ProcessResult run(const std::string& mesh, Arguments more) const {
    more.insert(more.end(),
                {mesh, "-o", folder.path("out.vtu"), "--report", folder.path("report.json")});
    return refine(more);
  }

  [[nodiscard]] nlohmann::json report() const {
    return nlohmann::json::parse(folder.read("report.json"));
  }
};

}  // namespace tetrefine::app_test
