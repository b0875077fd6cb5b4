#include "core/frontend/c/opened_calls.h"

#include "core/frontend/c/affine.h"
#include "core/frontend/c/expanded_calls.h"
#include "core/frontend/c/preprocessing.h"
#include "core/model/library_calls.h"

#include <clang/AST/Attr.h>

namespace espalier::c {
namespace {

/// Whether the function's code means the same at the call, also to the guard's tests of macros.
bool readsAlikeAt(const CallExpr* call, const FunctionDecl* function, const Unit& unit) {
  const SourceManager& sources = unit.sources();
  const SourceRange text = sources.getExpansionRange(function->getSourceRange()).getAsRange();
  const SourceLocation place = sources.getExpansionLoc(call->getBeginLoc());
  const auto& expansions = unit.preprocessing->expansions;
  for (auto at = expansions.lower_bound(text.getBegin());
       at != expansions.end() && at->first <= text.getEnd(); ++at)
    for (const auto& [name, info] : at->second)
      if (unit.preprocessing->macroAt(name, place) != info)
        return false;
  return sources.isBeforeInTranslationUnit(text.getEnd(), place) &&
         llvm::all_of(function->attrs(),
                      llvm::IsaPred<AlwaysInlineAttr, UnusedAttr, PureAttr, ConstAttr, HotAttr>) &&
         llvm::all_of(function->parameters(), [](const ParmVarDecl* parameter) {
           const QualType type = parameter->getType();
           return type->isRealType() ||
                  (type->isPointerType() && type->getPointeeType()->isRecordType());
         });
}

/// Whether an argument may be evaluated several times, or not at all.
bool canRepeat(const Code& argument) {
  bool can = true;
  forEachNode(argument, [&](const Code& node) {
    can = can && !node.stores() && node.kind < Code::Kind::Opaque &&
          (node.kind != Code::Kind::Call || libraryFunctionOf(node).starts_with("fabs") ||
           libraryFunctionOf(node) == "abs");
  });
  return can;
}

/// Puts the arguments into a formula, and marks all else as hidden by the call.
class Filler {
public:
  explicit Filler(const std::vector<Code>& arguments) : arguments_(arguments) {}

  std::optional<Code> run(const Code& formula) {
    constexpr int mostNodes = 200;
    Code value = fill(formula);
    int nodes = 0;
    forEachNode(value, [&](const Code&) { ++nodes; });
    // Passes learn of the variables that a call needs from its formula alone.
    return portable_ && used_.size() == arguments_.size() && nodes <= mostNodes
               ? std::optional(std::move(value))
               : std::nullopt;
  }

private:
  Code fill(const Code& spelt) {
    Code node = spelt.meaning();
    if (node.kind == Code::Kind::Subscript) {
      used_.insert(node.value);
      const Code& argument = arguments_.at(node.value);
      node = build::spelledConversion(node.type, argument);
      node.hidden = node.hidden || node.bare().type.name != argument.bare().type.name;
      return node;
    }
    // The region may use a name for something else.
    portable_ = portable_ && node.kind != Code::Kind::Name && node.kind != Code::Kind::Variable &&
                node.kind < Code::Kind::Opaque &&
                (node.kind != Code::Kind::Call || !libraryFunctionOf(node).empty());
    node.hidden = true;
    if (node.kind == Code::Kind::Cast)
      node.text.clear();
    for (Code& operand : node.operands)
      operand = fill(operand);
    return node;
  }

  const std::vector<Code>& arguments_;
  std::set<long> used_;
  bool portable_ = true;
};

} // namespace

Code opened(const CallExpr* call, Code plain, const BodyContext& context, const Unit& unit) {
  const FunctionDecl* function = Frame::definitionFor(call, nullptr);
  if (!function || plain.operands.empty() || !readsAlikeAt(call, function, unit) ||
      !llvm::all_of(plain.operands, canRepeat))
    return plain;
  const std::optional<Code> formula =
      formulaOf(function, {.callsToOpen = context.callsToOpen - 1}, unit);
  const std::optional<Code> value = formula ? Filler(plain.operands).run(*formula) : std::nullopt;
  if (!value || value->type.name != plain.type.name)
    return plain;
  Code use{.kind = Code::Kind::Macro,
           .type = plain.type,
           .operands = {*value},
           .text = openedCall,
           .pieces = std::vector<std::string>(plain.operands.size() + 1, ", ")};
  use.pieces.front() = plain.text + "(";
  use.pieces.back() = ")";
  llvm::append_range(use.operands, plain.operands);
  return use;
}

} // namespace espalier::c
