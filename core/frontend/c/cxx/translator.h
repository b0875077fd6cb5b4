#pragma once

#include "core/frontend/c/cxx/mirror.h"
#include "core/frontend/c/cxx/translation.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace espalier::c {

/// Translates the body of one function.
class Translator {
public:
  Translator(const Unit& unit, Mirror& mirror, Translation& translation,
             const Mirror::Pending& function);

  Stmt* body() { return statement(original_->getBody()); }

private:
  /// Thrown for an expression that has no translation.
  struct Untranslatable {};
  /// An operand as the user wrote it, and its translation.
  using Operand = std::pair<const Expr*, Expr*>;

  /// A call whose function's result is being translated in its place.
  struct Inlined {
    const FunctionDecl* function;
    SourceRange site; ///< Of the outermost such call.
    Expr* self;
    std::map<const Decl*, Expr*> arguments;
    const Inlined* caller;
  };

  Nodes at(SourceRange range) const;
  Nodes at(const Stmt* node) const { return at(node->getSourceRange()); }
  QualType typeOf(const Expr* expr) { return mirror_.type(expr->getType()); }

  // statements.cpp
  Stmt* statement(const Stmt* node);
  Stmt* translateStatement(const Stmt* node);
  Stmt* pointerSwap(const CallExpr* call);
  SourceLocation lastToken(const Stmt* node) const;
  Stmt* block(ArrayRef<Stmt*> statements, SourceRange range) const;
  Stmt* declaration(ArrayRef<Decl*> declared, SourceRange range) const;
  Stmt* declarations(const DeclStmt* node);
  VarDecl* local(const VarDecl* variable, const std::string& name);
  QualType localType(QualType type);
  Expr* initialValue(const VarDecl* variable, QualType written, QualType type);
  Stmt* branch(const IfStmt* node);
  Stmt* selection(const SwitchStmt* node);
  Stmt* rangeLoop(const CXXForRangeStmt* loop);
  bool mayMove(const Expr* range, const Stmt* body) const;
  std::string unusedName(std::string name) const;
  Stmt* unknownStatement(const Stmt* node);
  LabelDecl* label(const LabelDecl* original);

  // expressions.cpp
  /// An lvalue where C has one for it, and else a value.
  Expr* expression(const Expr* expr);
  Expr* translateExpression(const Expr* expr);
  Expr* value(const Expr* expr) { return at(expr).value(expression(expr)); }
  Expr* valueAs(const Expr* expr, QualType type) { return at(expr).conversion(value(expr), type); }
  /// Throws Untranslatable unless it is an lvalue.
  Expr* object(Expr* translated) const;
  Expr* target(const Expr* expr);
  Expr* condition(const Expr* expr);
  Expr* name(const DeclRefExpr* name);
  Expr* variable(const ValueDecl* declared, const Nodes& nodes);
  Expr* self(const CXXThisExpr* expr);
  Expr* member(const MemberExpr* member);
  Expr* converted(const CastExpr* conversion);
  Expr* basePart(const CastExpr* conversion, Expr* object);
  Expr* unary(const UnaryOperator* operation);
  Expr* binary(const BinaryOperator* operation);
  Expr* list(const InitListExpr* list);
  Expr* folded(const Expr* expr);
  /// It uses the variables that the node mentions outside its `translated` parts.
  Expr* unknown(const Stmt* node, ArrayRef<const Stmt*> translated = {});
  /// `translated` in parentheses that print as the user's text, where that is possible.
  Expr* keepText(Expr* translated, const Expr* original, const std::vector<Operand>& operands);

  // calls.cpp
  Expr* call(const CallExpr* call);
  Expr* builtinCall(const CallExpr* call, const std::vector<Operand>& arguments);
  bool canInline(const FunctionDecl* function) const;
  Expr* inlined(const CallExpr* call, const FunctionDecl* function, Expr* self,
                const std::vector<Operand>& arguments);
  Expr* called(const CallExpr* call, const FunctionDecl* function, Expr* self,
               const std::vector<Operand>& arguments);
  bool canBeCopied(const Operand& argument) const;

  // constructors.cpp
  /// Whether declaring an object of the class without a value does nothing that can be seen.
  static bool canBeDeclaredEarly(const CXXRecordDecl* record);
  Expr* constructed(const CXXConstructExpr* construction);
  Expr* fieldByField(const CXXConstructExpr* construction);

  // library.cpp. Each gives null for a function that it does not know.
  Expr* containerCall(const CallExpr* call, Library kind, Expr* self,
                      const std::vector<Operand>& arguments);
  Expr* complexCall(const CallExpr* call, const std::vector<Expr*>& operands);
  Expr* extremeCall(const CallExpr* call);
  Expr* firstOf(Expr* container, const Nodes& nodes) const;
  Expr* sizeOf(Expr* container, const Nodes& nodes) const;

  const Unit& unit_;
  ASTContext& context_;
  Mirror& mirror_;
  Translation& translation_;
  const FunctionDecl* original_;
  FunctionDecl* function_;

  VarDecl* self_ = nullptr;
  std::map<const Decl*, VarDecl*> locals_;
  std::map<const LabelDecl*, LabelDecl*> labels_;
  std::set<std::string> localNames_;
  /// The variables to which something could keep a pointer or reference, and write through it.
  std::set<const Decl*> escaped_;
  const Inlined* inlined_ = nullptr;
  SwitchStmt* switch_ = nullptr;
  bool catches_ = false; ///< The function has a try block.
};

} // namespace espalier::c
