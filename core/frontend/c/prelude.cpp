#include "core/frontend/c/source.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/calls.h"
#include "core/frontend/c/cxx/nodes.h"
#include "core/frontend/c/printing.h"
#include "core/frontend/c/refusal.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::c {
namespace {

/// Collects declarations, each after those that it needs.
class Prelude {
public:
  explicit Prelude(const Unit& unit) : unit_(unit) {}

  std::string text() {
    while (!pointedTo_.empty())
      addTag(pointedTo_.pop_back_val());
    return fmt::format("{}{}{}", fmt::join(includes_, ""), types_, definitions_);
  }

  void addCode(const Stmt* code) {
    for (const Stmt* node : descendants(code)) {
      if (const auto* name = dyn_cast<DeclRefExpr>(node))
        addName(name->getDecl());
      else if (const auto* conversion = dyn_cast<CStyleCastExpr>(node))
        addType(conversion->getType());
      else if (const auto* literal = dyn_cast<CompoundLiteralExpr>(node))
        addType(literal->getType());
      else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
        addType(size->getTypeOfArgument());
      for (const VarDecl* variable : declaredBy(node))
        addType(variable->getType());
    }
  }

  void addType(QualType type) {
    for (const Expr* size : sizesIn(type))
      addCode(size);
    bool behindPointer = false;
    for (type = unit_.context.getBaseElementType(type); type->isPointerType();
         type = unit_.context.getBaseElementType(type->getPointeeType()))
      behindPointer = !type->getPointeeType()->isArrayType();
    const TagDecl* tag = type->getAsTagDecl();
    if (tag && !tag->hasNameForLinkage())
      checkUnnamed(tag);
    else if (tag && unit_.context.getFILEType().getTypePtrOrNull() &&
             tag == unit_.context.getFILEType()->getAsTagDecl())
      includes_.insert("#include <stdio.h>\n");
    else if (tag && behindPointer && isa<RecordDecl>(tag) && tag->getIdentifier())
      pointedTo_.push_back(tag);
    else if (tag)
      addTag(tag);
  }

private:
  void checkUnnamed(const TagDecl* tag) const {
    throw Refusal{
        fmt::format("the {} at line {} has no name", tag->getKindName().str(), unit_.line(tag)),
        "Give it a tag or a typedef.", "type"};
  }

  void addName(const ValueDecl* name) {
    const auto* variable = dyn_cast<VarDecl>(name);
    if (isa<EnumConstantDecl>(name)) {
      addTag(cast<EnumDecl>(name->getDeclContext()));
    } else if (const auto* function = dyn_cast<FunctionDecl>(name)) {
      addFunction(function);
    } else if (variable && isLibraryHandle(variable)) {
      includes_.insert("#include <stdio.h>\n");
    } else if (variable && (isTable(variable) || (variable->isFileVarDecl() && !open_.empty())) &&
               seen_.insert(variable->getCanonicalDecl()).second) {
      addGlobal(variable->getMostRecentDecl());
    }
  }

  void addGlobal(const VarDecl* variable) {
    const Expr* values = variable->getAnyInitializer(variable);
    addType(variable->getType());
    addCode(values);
    definitions_ +=
        fmt::format("{} {}{};\n", variable->getType()->isIncompleteType() ? "extern" : "static",
                    declaration(variable->getType(), variable->getNameAsString(), unit_),
                    values ? " = " + expandedText(values, unit_) : "");
  }

  void addFunction(const FunctionDecl* function) {
    const Stmt* body = function->getBody(function);
    // C++ that has no translation leaves a function of which only the prototype is known.
    if (llvm::any_of(descendants(body), isUnknown))
      body = nullptr;
    if (open_.contains(function))
      definitions_ += fmt::format("static inline {};\n", headOf(function));
    if (!seen_.insert(function->getCanonicalDecl()).second)
      return;
    if (function->getNameAsString() == "__assert_fail") {
      includes_.insert("#include <assert.h>\n");
      return;
    }
    if (const unsigned id = function->getBuiltinID(); id && !body) {
      if (const char* header = unit_.context.BuiltinInfo.getHeaderName(id))
        includes_.insert(fmt::format("#include <{}>\n", header));
      return;
    }
    for (const ParmVarDecl* parameter : function->parameters())
      addType(parameter->getType());
    addType(function->getReturnType());
    open_.insert(function);
    addCode(body);
    open_.erase(function);
    const std::string head = headOf(function);
    definitions_ +=
        body ? fmt::format("static inline {} {}\n", head, expandedText(body, unit_)) : head + ";\n";
  }

  std::string headOf(const FunctionDecl* function) const {
    std::vector<std::string> parameters;
    for (const ParmVarDecl* parameter : function->parameters())
      parameters.push_back(declaration(parameter->getType(), parameter->getNameAsString(), unit_));
    if (function->isVariadic())
      parameters.emplace_back("...");
    else if (parameters.empty() && function->hasPrototype())
      parameters.emplace_back("void");
    return declaration(
        function->getReturnType(),
        fmt::format("{}({})", function->getNameAsString(), llvm::join(parameters, ", ")), unit_);
  }

  void addTag(const TagDecl* tag) {
    if (!seen_.insert(tag->getCanonicalDecl()).second)
      return;
    const std::string text = definitionOf(tag);
    const TypedefNameDecl* alias =
        tag->getIdentifier() ? nullptr : tag->getTypedefNameForAnonDecl();
    types_ +=
        alias ? fmt::format("typedef {} {};\n", text, alias->getNameAsString()) : text + ";\n";
  }

  std::string definitionOf(const TagDecl* tag) {
    std::string text =
        tag->getKindName().str() + (tag->getIdentifier() ? " " : "") + tag->getName().str();
    if (!tag->getDefinition())
      return text;
    text += " {";
    for (const Decl* member : tag->getDefinition()->decls()) {
      if (const auto* constant = dyn_cast<EnumConstantDecl>(member))
        text += fmt::format(" {} = {},", constant->getNameAsString(),
                            llvm::toString(constant->getInitVal(), 10));
      else if (const auto* field = dyn_cast<FieldDecl>(member))
        text += " " + fieldOf(field) + layoutOf(field) + ";";
    }
    return text + " }" + layoutOf(tag->getDefinition());
  }

  std::string fieldOf(const FieldDecl* field) {
    const std::string name = field->getNameAsString();
    const TagDecl* tag = field->getType()->getAsTagDecl();
    const std::string width =
        field->isBitField() ? fmt::format(" : {}", field->getBitWidthValue()) : "";
    if (tag && !tag->hasNameForLinkage())
      return definitionOf(tag) + " " + name + width;
    if (field->getType()->isFunctionPointerType())
      return fmt::format("void (*{})(void)", name);
    addType(field->getType());
    return declaration(field->getType(), name, unit_) + width;
  }

  std::string layoutOf(const Decl* declared) const {
    std::string text = declared->hasAttr<PackedAttr>() ? " __attribute__((packed))" : "";
    if (const unsigned bits = declared->getMaxAlignment())
      text += fmt::format(" __attribute__((aligned({})))", bits / CHAR_BIT);
    // What #pragma pack does to each field.
    const auto* field = dyn_cast<FieldDecl>(declared);
    const auto* pack = field ? field->getParent()->getAttr<MaxFieldAlignmentAttr>() : nullptr;
    if (pack && pack->getAlignment() < unit_.context.getTypeAlign(field->getType()))
      text += fmt::format(" __attribute__((packed, aligned({})))", pack->getAlignment() / CHAR_BIT);
    return text;
  }

  const Unit& unit_;
  std::set<const Decl*> seen_;
  std::set<const FunctionDecl*> open_; ///< Those whose bodies are being searched.
  std::set<std::string> includes_;
  std::string types_;
  std::string definitions_;
  /// These can wait, and must where structs point to each other.
  llvm::SmallVector<const TagDecl*> pointedTo_;
};

} // namespace

std::string preludeFor(const std::vector<const VarDecl*>& variables, const Scope& scope) {
  Prelude prelude(scope.unit);
  for (const VarDecl* variable : variables)
    prelude.addType(variable->getType());
  for (const Stmt* item : scope.items)
    prelude.addCode(item);
  return prelude.text();
}

} // namespace espalier::c
