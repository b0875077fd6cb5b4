#include "core/frontend/ir/located.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/parsing.h"
#include "core/model/error.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <nlohmann/json.hpp>

namespace espalier::ir {

namespace {

/// At -O0 clang forbids inlining and keeps frame pointers everywhere. Only its code for the
/// optimizer tells where the user asked for that.
void undoUnoptimized(Module& module, const std::string& optimizing) {
  const std::unique_ptr<Module> model =
      parseModule(module.getContext(), "the source's IR", optimizing);
  for (Function& function : module) {
    if (function.isDeclaration() || function.hasOptNone())
      continue;
    const Function* twin = model->getFunction(function.getName());
    const AttributeSet wanted = twin ? twin->getAttributes().getFnAttrs() : AttributeSet();
    function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr("frame-pointer");
    for (const Attribute attribute :
         {wanted.getAttribute(Attribute::NoInline), wanted.getAttribute(Attribute::InlineHint),
          wanted.getAttribute("frame-pointer")})
      if (attribute.isValid())
        function.addFnAttr(attribute);
  }
}

} // namespace

LocatedRegion::LocatedRegion(const nlohmann::json& request) {
  AsmParserContext parsed;
  module = parseModule(context, request.at("path"), request.at("module"), &parsed);
  const int line = request.at("line");
  const Places places =
      line == 0 ? Places()
      : request.contains("origin")
          ? Places(Origin{{"", request["origin"].at("text")}, request["origin"].at("name")})
          : Places(*module, parsed);
  if (request.contains("optimizing"))
    undoUnoptimized(*module, request["optimizing"]);
  const std::string name = request.at("function");
  size_t position = request.at("position");
  for (Function* function : functionsWithLoops(*module, places, line)) {
    if (functionName(*function) != name)
      continue;
    FunctionReading reading = readFunction(*function, places, line);
    if (position < reading.regions.size()) {
      found = std::move(reading.regions[position]);
      normalized = reading.normalized;
      forgetLines(*module);
      return;
    }
    position -= reading.regions.size();
  }
  throw Error(
      fmt::format("the region of {} is no longer found in its module; load the file again", name));
}

} // namespace espalier::ir
