#include "core/load/input.h"

#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/load/ir_input.h"
#include "core/load/isl_text.h"
#include "core/load/worker.h"
#include "core/model/description_json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

namespace espalier {
namespace {

constexpr long mostMegabytes = 64;
constexpr long mostBytes = mostMegabytes << 20;

void checkSize(const std::string& path, long bytes) {
  if (bytes > mostBytes)
    throw InputError(fmt::format("{}: the file is larger than the limit of {} MB; move the loops "
                                 "into a file of their own",
                                 path, mostMegabytes));
}

InputKind kindOf(const LoadRequest& request) {
  static const std::set<std::string> cxx = {"cpp", "cc", "cxx", "c++", "hpp", "hh"};
  const std::string extension = extensionOf(request.path);
  const bool c = isCPath(request.path);
  if (isIrPath(request.path))
    return InputKind::Ir;
  if (request.viaIr && !c && !cxx.contains(extension))
    throw InputError(fmt::format("{}: --ir is for C and C++ files; leave it out", request.path));
  if (request.viaIr)
    return InputKind::Ir;
  if (cxx.contains(extension))
    throw InputError(fmt::format("{}: C++ is loaded through LLVM IR. Try: --ir", request.path));
  return c ? InputKind::C : InputKind::Isl;
}

void readC(Input& input, const Cancel& cancel) {
  askWorker(
      {{"command", "readC"}, {"path", input.path}, {"text", input.text}, {"flags", input.flags}},
      input.path, cancel)
      .at("file")
      .get_to(input.file);
}

} // namespace

std::shared_ptr<const Input> load(const LoadRequest& request, const Cancel& cancel) {
  auto input = std::make_shared<Input>();
  input->path = request.path;
  input->text = request.text ? *request.text : readFile(request.path, mostMegabytes);
  checkSize(request.path, static_cast<long>(input->text.size()));
  if (input->text.starts_with("\xFF\xFE") || input->text.starts_with("\xFE\xFF"))
    throw InputError(fmt::format("{}: the file is in UTF-16; save it as UTF-8", request.path));
  input->kind = kindOf(request);
  input->viaIr = request.viaIr;
  if (input->kind == InputKind::C || request.viaIr)
    input->flags = flagsInForce(request.path, request.flags);
  if (input->kind == InputKind::Isl)
    input->file = readIslText(input->path, input->text, cancel);
  else if (input->kind == InputKind::Ir)
    readIr(*input, cancel);
  else
    readC(*input, cancel);
  return input;
}

} // namespace espalier
