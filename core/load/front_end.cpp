#include "core/load/front_end.h"

#include "core/load/c_input.h"
#include "core/load/files.h"
#include "core/load/ir_input.h"
#include "core/load/isl_text.h"
#include "core/model/check.h"

#include <fmt/format.h>

#include <array>
#include <map>

namespace espalier {
namespace {

void readIsl(Input& input, const Input* /*stored*/, const Cancel& cancel) {
  input.file = readIslText(input.path, input.text, cancel);
}

constexpr std::array<FrontEnd, 3> table = {{
    {.kind = InputKind::C,
     .name = "c",
     .read = readC,
     .regionsInText = true,
     .reference = "the original source"},
    {.kind = InputKind::Ir,
     .name = "ir",
     .read = readIr,
     .hasModule = true,
     .reference = "the original IR"},
    {.kind = InputKind::Isl,
     .name = "isl",
     .read = readIsl,
     .reference = "the code of the original tree"},
}};

} // namespace

std::span<const FrontEnd> frontEnds() {
  return table;
}

const FrontEnd& frontEndOf(InputKind kind) {
  const auto found = std::ranges::find(table, kind, &FrontEnd::kind);
  ensure(found != table.end(), "each kind of input has a front end");
  return *found;
}

SourceLanguage languageOf(const std::string& path) {
  using enum SourceLanguage;
  static const std::map<std::string, SourceLanguage> languages = {
      {"c", C},       {"h", C},         {"i", C},         {"cpp", Cxx},     {"cc", Cxx},
      {"cxx", Cxx},   {"c++", Cxx},     {"hpp", Cxx},     {"hh", Cxx},      {"ll", Ir},
      {"bc", Ir},     {"f90", Fortran}, {"f95", Fortran}, {"f03", Fortran}, {"f08", Fortran},
      {"f", Fortran}, {"for", Fortran}};
  const auto found = languages.find(extensionOf(path));
  return found == languages.end() ? Isl : found->second;
}

bool isCompiled(const std::string& path) {
  const SourceLanguage language = languageOf(path);
  return language == SourceLanguage::C || language == SourceLanguage::Cxx;
}

const FrontEnd& frontEndFor(const std::string& path, bool viaIr) {
  const SourceLanguage language = languageOf(path);
  if (viaIr && language == SourceLanguage::Isl)
    throw InputError(fmt::format("{}: --ir is for C and C++ files; leave it out", path));
  if (viaIr || language == SourceLanguage::Ir || language == SourceLanguage::Fortran)
    return frontEndOf(InputKind::Ir);
  return frontEndOf(isCompiled(path) ? InputKind::C : InputKind::Isl);
}

} // namespace espalier
