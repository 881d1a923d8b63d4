#include "abaqus/card_rules.hpp"

#include <algorithm>
#include <array>

namespace tetrefine::io::abaqus {
namespace {

constexpr std::string_view reads_results = "it reads values from a file, by the old mesh's numbers";
constexpr std::string_view gives_areas = "it gives each node an area";

/// The first that fits a card counts.
constexpr auto rules = std::to_array<CardRule>({
    {"BOUNDARY", "", Role::supports},
    {"KINEMATIC", "", Role::passes},
    {"KINEMATICCOUPLING", "", Role::supports},
    {"ADAPTIVEMESH", "", Role::passes},
    {"ADAPTIVEMESHCONSTRAINT", "", Role::supports},
    {"TRANSFORM", "", Role::local_axes},

    {"CLOAD", "USER", Role::refused, "a subroutine gives the force at each node"},
    {"CLOAD", "SUBMODEL", Role::refused, "another model gives the force at each node"},
    {"CLOAD", "", Role::forces, "nk"},
    {"CFLUX", "USER", Role::refused, "a subroutine gives the flux at each node"},
    {"CFLUX", "", Role::forces, "nk"},
    {"CECHARGE", "", Role::forces, "nk"},
    {"CECURRENT", "", Role::forces, "nk"},
    {"CFLOW", "", Role::forces, "nk"},
    {"DISTRIBUTING", "", Role::passes},
    {"DISTRIBUTINGCOUPLING", "", Role::forces, "n"},
    {"CFILM", "", Role::refused, gives_areas},
    {"CRADIATE", "", Role::refused, gives_areas},

    {"DLOAD", "", Role::face_loads},
    {"DFLUX", "", Role::face_loads},
    {"DFLOW", "", Role::face_loads},
    {"DECHARGE", "", Role::face_loads},
    {"DECURRENT", "", Role::face_loads},
    {"FILM", "", Role::face_loads},
    {"RADIATE", "", Role::face_loads},
    {"FLOW", "", Role::face_loads},
    {"FOUNDATION", "", Role::face_loads},
    {"IMPEDANCE", "", Role::face_loads},
    {"MASS", "", Role::passes},
    {"MASSFLOW", "", Role::face_loads},
    {"BOUNDARYF", "", Role::face_loads},
    {"DEMPOTENTIAL", "", Role::face_loads},

    {"TEMPERATURE", "FILE", Role::refused, reads_results},
    {"TEMPERATURE", "", Role::values, "n"},
    {"FIELD", "FILE", Role::refused, reads_results},
    {"FIELD", "", Role::values, "n"},
    {"IMPERFECTION", "FILE", Role::refused, reads_results},
    {"IMPERFECTION", "", Role::values, "n"},
    {"PRESSURESTRESS", "FILE", Role::refused, reads_results},
    {"PRESSURESTRESS", "", Role::values, "n"},
    {"MASSFLOWRATE", "", Role::values, "n"},
    {"TRANSPORTVELOCITY", "", Role::values, "n"},
    {"PARAMETER", "", Role::passes},
    {"PARAMETERSHAPEVARIATION", "FILE", Role::refused, reads_results},
    {"PARAMETERSHAPEVARIATION", "", Role::values, "n"},
    {"NODALTHICKNESS", "GENERATE", Role::refused, "it counts from one node to another"},
    {"NODALTHICKNESS", "", Role::values, "n"},
    {"INITIALCONDITIONS", "FILE", Role::refused, reads_results},
    {"INITIALCONDITIONS", "TYPE=VELOCITY DISPLACEMENT FLUIDVELOCITY", Role::values, "nk"},
    {"INITIALCONDITIONS",
     "TYPE=TEMPERATURE FIELD POREPRESSURE PRESSURE TOTALPRESSURE CONCENTRATION SATURATION RATIO "
     "RELATIVEDENSITY MASSFLOW FLUIDPRESSURE TURBULENCE",
     Role::values, "n"},
    {"INITIALCONDITIONS", "TYPE=ROTATINGVELOCITY", Role::ties, "n-*"},
    {"INITIALCONDITIONS", "", Role::integration_points, "e-*"},
    {"INITIALSTRAININCREASE", "", Role::integration_points, "e-*"},
    {"DISTRIBUTION", "LOCATION=NODE", Role::values, "n"},
    {"DISTRIBUTION", "", Role::element_values},

    {"EQUATION", "", Role::ties, "n--"},
    {"MPC", "", Role::ties, "n"},
    {"SUBMODEL", "TYPE=SURFACE", Role::passes},
    {"SUBMODEL", "", Role::ties, "n"},
    {"MOTION", "", Role::ties, "n-*"},
    {"SLIDELINE", "", Role::ties, "n"},
    {"ELEMENT", "TYPE=SPRING DASHPOT MASS ROTARYI HEATCAP CONN GAP DCOUP JOINT", Role::names,
     "-n*"},
    {"ELEMENT", "", Role::ties, "-n*"},
    {"ORIENTATION", "DEFINITION=NODES", Role::names, "n"},
    {"RETAINEDNODALDOFS", "", Role::ties, "n--"},
    {"ADJUST", "", Role::names, "n"},
    {"CLEARANCE", "TABULAR", Role::ties, "n-*"},
    {"NORMAL", "", Role::names, "en---"},
    {"RELEASE", "", Role::names, "e--"},
    {"EMBEDDEDELEMENT", "", Role::names, "e"},
    {"MODELCHANGE", "", Role::names, "e"},

    {"RESTART", "READ", Role::refused, "it goes on from a run on the old mesh"},
    {"VIEWFACTOR", "READ", Role::refused, reads_results},
    {"MATRIXINPUT", "", Role::refused, "its matrix belongs to the old mesh"},
    {"MATRIXASSEMBLE", "", Role::refused, "its matrix belongs to the old mesh"},
    {"CONTOURINTEGRAL", "", Role::refused, "it lists the crack front node by node"},
    {"REBAR", "", Role::refused, "it places bars by the edges of the old elements"},
});

bool meets(const Card& card, std::string_view condition) {
  const std::string name(take_until(condition, '='));
  if (condition.empty() || !card.has(name)) return name.empty() || card.has(name);
  const std::string value = upper_case(as_label(card.parameters.at(name)));
  while (!condition.empty()) {
    const std::string_view word = take_until(condition, ' ');
    if (value.starts_with(word) || (value.size() >= 4 && word.starts_with(value))) return true;
  }
  return false;
}

}  // namespace

const CardRule& rule_for(const Card& card) {
  static constexpr CardRule unknown;
  const std::string& word = card.keyword;
  // Abaqus takes the start of a keyword, and CalculiX its plural.
  const auto* named = std::ranges::find(rules, word, &CardRule::keyword);
  if (named == rules.end() && word.size() >= 3) {
    named = std::ranges::find_if(rules, [&](const CardRule& rule) {
      return rule.keyword.starts_with(word) || word == std::string(rule.keyword) + 'S';
    });
  }
  for (const auto* rule = named; rule != rules.end() && rule->keyword == named->keyword; ++rule) {
    if (meets(card, rule->condition)) return *rule;
  }
  return unknown;
}

}  // namespace tetrefine::io::abaqus
