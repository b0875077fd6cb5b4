#include "core/frontend/c/bodies.h"

#include "core/frontend/c/calls.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/line_numbers.h"
#include "core/frontend/c/opened_calls.h"
#include "core/frontend/c/printing.h"
#include "core/model/control_forms.h"
#include "core/model/expr_text.h"
#include "core/model/library_calls.h"
#include "core/model/pieces.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

Operator operatorOf(BinaryOperatorKind kind) {
  static const std::map<BinaryOperatorKind, Operator> operators = {
      {BO_Add, Operator::Add},        {BO_Sub, Operator::Subtract},
      {BO_Mul, Operator::Multiply},   {BO_Div, Operator::Divide},
      {BO_Rem, Operator::Remainder},  {BO_Shl, Operator::ShiftLeft},
      {BO_Shr, Operator::ShiftRight}, {BO_And, Operator::BitAnd},
      {BO_Or, Operator::BitOr},       {BO_Xor, Operator::BitXor},
      {BO_LT, Operator::Less},        {BO_LE, Operator::LessEqual},
      {BO_GT, Operator::Greater},     {BO_GE, Operator::GreaterEqual},
      {BO_EQ, Operator::Equal},       {BO_NE, Operator::NotEqual},
      {BO_LAnd, Operator::And},       {BO_LOr, Operator::Or},
      {BO_Comma, Operator::Comma},    {BO_Assign, Operator::None}};
  return operators.at(BinaryOperator::isCompoundAssignmentOp(kind)
                          ? BinaryOperator::getOpForCompoundAssignment(kind)
                          : kind);
}

std::optional<Operator> operatorOf(UnaryOperatorKind kind) {
  static const std::map<UnaryOperatorKind, Operator> operators = {
      {UO_Minus, Operator::Negate},
      {UO_Plus, Operator::Plus},
      {UO_LNot, Operator::Not},
      {UO_Not, Operator::Complement},
      {UO_Deref, Operator::Dereference},
      {UO_AddrOf, Operator::AddressOf},
      {UO_PreInc, Operator::PreIncrement},
      {UO_PreDec, Operator::PreDecrement},
      {UO_PostInc, Operator::PostIncrement},
      {UO_PostDec, Operator::PostDecrement}};
  const auto found = operators.find(kind);
  return found == operators.end() ? std::nullopt : std::optional(found->second);
}

bool contains(Span outer, Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

class Reader {
public:
  Reader(const BodyContext& context, const Unit& unit) : context_(context), unit_(unit) {}

  Code read(const Stmt* node) {
    if (const std::optional<Code> guarded = underDirectives(node))
      return *guarded;
    if (const auto found = context_.substitutes.find(node); found != context_.substitutes.end())
      return found->second;
    // It stays a use of the macro whatever becomes of its condition, for builds with NDEBUG.
    if (const Expr* condition = assertedBy(node, unit_))
      return build::call("assert", {read(condition)}, {});
    if (unit_.cxx && !shown_ && unit_.cxx->texts.contains(node))
      return keptText(cast<ParenExpr>(node), unit_.cxx->texts.at(node));
    if (const auto* parentheses = dyn_cast<ParenExpr>(node); parentheses && !macroAt(node)) {
      Code inner = read(parentheses->getSubExpr());
      const Code::Kind kind = inner.meaning().kind;
      inner.parenthesized = kind >= Code::Kind::Unary && kind <= Code::Kind::Opaque &&
                            kind != Code::Kind::Call && !isOpenedCall(inner);
      return inner;
    }
    std::optional<Code> result;
    if (const auto* implicit = dyn_cast<ImplicitCastExpr>(node))
      result =
          build::conversion(valueTypeOf(implicit->getType(), unit_), read(implicit->getSubExpr()));
    else if (const std::optional<Span> span = macroAt(node))
      result = macroUse(node, *span);
    if (!result)
      result = isa<Expr>(node) ? expression(cast<Expr>(node)) : statement(node);
    if (const auto found = context_.references.find(node);
        found != context_.references.end() && result->kind != Code::Kind::Macro)
      result->reference = found->second;
    if (shown_ && (result->kind == Code::Kind::Conversion || !isa<ImplicitCastExpr>(node)))
      result->hidden = !shown_->contains(node);
    return *result;
  }

private:
  /// A statement under `omp atomic` or `omp critical` keeps that directive wherever it goes.
  std::optional<Code> underDirectives(const Stmt* node) {
    if ((unit_.exclusions.empty() && context_.directives.empty()) ||
        !unit_.inMainFile(node->getBeginLoc()))
      return std::nullopt;
    const int offset = unit_.offset(node->getBeginLoc());
    const bool exclusive = unit_.exclusions.contains(offset);
    if ((!exclusive && !context_.directives.contains(offset)) || !directed_.insert(offset).second)
      return std::nullopt;
    Code code = read(node);
    directed_.erase(offset);
    if (exclusive)
      code = directed(form::exclusive, "_Pragma(\"" + unit_.exclusions.at(offset) + "\") ", code);
    return withDirectivesAt(offset, code);
  }

  static Code inForm(const std::string& form, Code code) {
    code.text = form;
    return code;
  }

  static Code directed(const char* form, const std::string& operators, const Code& code) {
    return inForm(
        form,
        (Pieces(Code::Kind::Control) << operators << code << (code.isStatement() ? "" : ";")).code);
  }

  Code withDirectivesAt(int offset, const Code& code) const {
    if (!context_.directives.contains(offset))
      return code;
    return directed(form::directed, context_.directives.at(offset), code);
  }

  /// The text of the use of a macro that is exactly this node.
  std::optional<Span> macroAt(const Stmt* node) const {
    if (shown_ || !node->getBeginLoc().isMacroID() || isa<DeclStmt, NullStmt>(node))
      return std::nullopt;
    const std::optional<Span> span = unit_.written(node->getSourceRange());
    return span && unit_.preprocessing->isMacroUse(*span) ? span : std::nullopt;
  }

  /// The references and variables that stand in the arguments of a macro, by where they start. A
  /// reference counts only if the macro uses it once, since a pass may replace one use alone.
  std::map<int, std::pair<Span, const Stmt*>> argumentsOf(const Stmt* use, Span whole,
                                                          std::set<const Stmt*>& shown) const {
    std::multimap<std::pair<int, int>, const Stmt*> bySpan;
    for (const Stmt* part : descendants(use))
      if (isa<DeclRefExpr, ArraySubscriptExpr, MemberExpr, UnaryOperator>(part))
        if (const std::optional<Span> span = unit_.written(part->getSourceRange());
            span && contains(whole, *span) && span->begin > whole.begin)
          bySpan.emplace(std::pair(span->begin, -span->end), part);
    std::map<int, std::pair<Span, const Stmt*>> holes;
    for (const auto& [key, part] : bySpan) {
      const Span span{key.first, -key.second};
      const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(part));
      const bool fits = context_.references.contains(part)
                            ? bySpan.count(key) == 1
                            : variable && StringRef(unit_.slice(span)) == variable->getName();
      const Span last = holes.empty() ? Span() : holes.rbegin()->second.first;
      if (!fits || (span.begin < last.end && (span.begin != last.begin || span.end != last.end)))
        continue;
      holes[span.begin] = {span, part};
      for (const Stmt* inner : descendants(part))
        shown.insert(inner);
    }
    return holes;
  }

  Code macroUse(const Stmt* node, Span span) {
    std::set<const Stmt*> shown;
    const auto holes = argumentsOf(node, span, shown);
    shown_ = &shown;
    Code expansion = read(node);
    shown_ = nullptr;
    const bool spoilt = llvm::any_of(descendants(node), [&](const Stmt* part) {
      return measuresArray(part) || context_.exits.contains(part) ||
             (unit_.cxx && !unit_.cxx->isVerbatim(part)) || context_.substitutes.contains(part) ||
             (context_.inlined.contains(variableOf(dyn_cast<DeclRefExpr>(part))) &&
              !shown.contains(part));
    });
    if (spoilt || dependsOnPlace(span, unit_) || !unit_.lineOf(span))
      return expansion;
    Pieces use(Code::Kind::Macro);
    use.code.type = expansion.type;
    use.code.operands = {expansion};
    int done = span.begin;
    for (const auto& [hole, part] : llvm::make_second_range(holes)) {
      use << *unit_.lineOf({done, hole.begin}) << read(part);
      done = hole.end;
    }
    use << *unit_.lineOf({done, span.end});
    if (!isa<Expr>(node) && unit_.extent(node).end > span.end)
      use << ";";
    return use.code;
  }

  /// An inlined call of C++ is kept for printing, as the use of a macro is.
  Code keptText(const ParenExpr* node, const KeptText& text) {
    std::set<const Stmt*> shown;
    for (const Expr* operand : text.operands)
      for (const Stmt* part : descendants(operand))
        shown.insert(part);
    shown_ = &shown;
    Code use{
        .kind = Code::Kind::Macro, .operands = {read(node->getSubExpr())}, .pieces = text.pieces};
    shown_ = nullptr;
    if (llvm::any_of(descendants(node), [&](const Stmt* part) {
          return context_.substitutes.contains(part) && !shown.contains(part);
        }))
      return read(node->getSubExpr());
    use.type = use[0].type;
    use.text = text.deduces ? "deduced" : text.isOperator ? "operator" : "call";
    use.value = text.bound;
    for (const Expr* operand : text.operands)
      use.operands.push_back(read(operand));
    return use;
  }

  Code name(const DeclRefExpr* name) {
    const VarDecl* variable = variableOf(name);
    if (context_.inlined.contains(variable)) {
      const Code value = read(context_.inlined.at(variable));
      return value.kind == Code::Kind::Conversion ? build::cast(value.type, value[0]) : value;
    }
    if (variable && !isTable(variable) && !isLibraryHandle(variable) &&
        !context_.own.contains(variable))
      return variableCode(variable, unit_);
    return {.kind = Code::Kind::Name,
            .type = typeOf(name->getType(), unit_),
            .text = name->getDecl()->getNameAsString()};
  }

  Code node(Code::Kind kind, const Expr* expr, Operator op,
            const std::vector<const Expr*>& operands) {
    Code code{kind, typeOf(expr->getType(), unit_), op};
    for (const Expr* operand : operands)
      code.operands.push_back(read(operand));
    return code;
  }

  Code member(const MemberExpr* member) {
    Code object = read(member->getBase());
    if (member->isArrow())
      object = {.kind = Code::Kind::Unary,
                .type = object.type.target(),
                .op = Operator::Dereference,
                .operands = {object},
                .hidden = shown_ && !shown_->contains(member)};
    const std::string field = member->getMemberDecl()->getNameAsString();
    return field.empty() ? object : build::member(object, field, typeOf(member->getType(), unit_));
  }

  Code explicitCast(const CStyleCastExpr* conversion) {
    Code code = node(Code::Kind::Cast, conversion, Operator::None, {conversion->getSubExpr()});
    const SourceLocation open = conversion->getLParenLoc();
    if (open.isFileID() && conversion->getRParenLoc().isFileID() && unit_.inMainFile(open) &&
        code.type.isNumber())
      code.text = unit_.lineOf({unit_.offset(open) + 1, unit_.offset(conversion->getRParenLoc())})
                      .value_or("");
    return code;
  }

  Code expression(const Expr* expr) {
    if (const auto* reference = dyn_cast<DeclRefExpr>(expr))
      return name(reference);
    if (const auto* integer = dyn_cast<IntegerLiteral>(expr)) {
      Code code = build::integer(static_cast<long>(integer->getValue().getLimitedValue()),
                                 typeOf(expr->getType(), unit_));
      code.text = unit_.spelling(expr->getBeginLoc());
      return code;
    }
    if (isa<FloatingLiteral, CharacterLiteral, ImaginaryLiteral>(expr))
      return build::literal(unit_.spelling(expr->getBeginLoc()), typeOf(expr->getType(), unit_));
    if (const auto* string = dyn_cast<StringLiteral>(expr))
      if (const std::optional<std::string> text = withFileMacro(string, unit_))
        return {
            .kind = Code::Kind::Opaque, .type = typeOf(expr->getType(), unit_), .pieces = {*text}};
    if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr))
      return node(Code::Kind::Index, expr, Operator::None, {element->getBase(), element->getIdx()});
    if (const auto* field = dyn_cast<MemberExpr>(expr))
      return member(field);
    if (const auto* unary = dyn_cast<UnaryOperator>(expr); unary && operatorOf(unary->getOpcode()))
      return node(Code::Kind::Unary, expr, *operatorOf(unary->getOpcode()), {unary->getSubExpr()});
    if (const auto* binary = dyn_cast<BinaryOperator>(expr))
      return node(binary->isAssignmentOp() ? Code::Kind::Assign : Code::Kind::Binary, expr,
                  operatorOf(binary->getOpcode()), {binary->getLHS(), binary->getRHS()});
    if (const auto* conversion = dyn_cast<CStyleCastExpr>(expr))
      return explicitCast(conversion);
    if (const auto* choice = dyn_cast<ConditionalOperator>(expr))
      return node(Code::Kind::Select, expr, Operator::None,
                  {choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr()});
    if (const auto* call = dyn_cast<CallExpr>(expr); call && call->getDirectCallee()) {
      Code code =
          node(Code::Kind::Call, expr, Operator::None, {call->arg_begin(), call->arg_end()});
      code.text = call->getDirectCallee()->getNameAsString();
      if (const FunctionDecl* defined = call->getDirectCallee()->getDefinition();
          defined && !unit_.sources().isInSystemHeader(defined->getLocation()))
        code.value = ownFunction;
      const bool opens = code.value == ownFunction && context_.callsToOpen > 0 && !shown_ &&
                         !context_.references.contains(call);
      return opens ? opened(call, std::move(code), context_, unit_) : code;
    }
    if (const auto* literal = dyn_cast<CompoundLiteralExpr>(expr)) {
      Pieces text(Code::Kind::Opaque);
      text << "(" + declaration(literal->getType(), "", unit_) + ")"
           << read(literal->getInitializer());
      text.code.type = typeOf(expr->getType(), unit_);
      return text.code;
    }
    if (const auto* generic = dyn_cast<GenericSelectionExpr>(expr))
      return read(generic->getResultExpr());
    if (isa<ParenExpr, ConstantExpr>(expr))
      return read(*expr->child_begin());
    const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr);
    Code code = size ? sizeOf(size) : printedByClang(expr, Code::Kind::Opaque);
    code.type = typeOf(expr->getType(), unit_);
    return code;
  }

  /// The lengths of arrays are operands, as they may mention variables.
  Code sizeOf(const UnaryExprOrTypeTraitExpr* size) const {
    espalier::Type type = typeOf(size->getTypeOfArgument(), unit_);
    std::vector<Code> extents;
    for (; type.isArray() && type.extent; type = espalier::Type(type.target()))
      extents.push_back(*type.extent);
    Pieces text(Code::Kind::Opaque);
    text << getTraitSpelling(size->getKind()) << "(" << declarationOf(type);
    for (const Code& extent : extents)
      text << "[" << extent << "]";
    return (text << ")").code;
  }

  Code block(const Stmt* node) {
    const Code code = read(node);
    return code.kind == Code::Kind::Block ? code : build::block({code});
  }

  Code statement(const Stmt* node) {
    if (const auto* attributed = dyn_cast<AttributedStmt>(node))
      return read(attributed->getSubStmt());
    if (const auto* label = dyn_cast<LabelStmt>(node); label && !label->getDecl()->isUsed(false))
      return read(label->getSubStmt());
    if (const auto exit = context_.exits.find(node); exit != context_.exits.end())
      return inForm(form::exitTo(exit->second),
                    (Pieces(Code::Kind::Control) << "goto " + exit->second + ";").code);
    if (isa<DeclStmt>(node))
      return declarations(node);
    if (const auto* loop = dyn_cast<ForStmt>(node))
      return forLoop(loop);
    if (const auto* jump = dyn_cast<GotoStmt>(node))
      return {.kind = Code::Kind::Control,
              .text = form::jump,
              .pieces = {"goto " + jump->getLabel()->getNameAsString() + ";"}};
    if (!isa<CompoundStmt, IfStmt>(node))
      return inForm(isa<ContinueStmt>(node) ? form::skip : "",
                    printedByClang(node, Code::Kind::Control));
    Code code{isa<IfStmt>(node) ? Code::Kind::If : Code::Kind::Block};
    for (const Stmt* child : node->children())
      if (child && (code.kind == Code::Kind::If || !isa<NullStmt>(child)))
        code.operands.push_back(read(child));
    // A barrier may end a block.
    if (code.kind == Code::Kind::Block && !context_.directives.empty() &&
        context_.directives.contains(unit_.offset(node->getEndLoc())))
      code.operands.push_back(withDirectivesAt(unit_.offset(node->getEndLoc()), build::block({})));
    return code;
  }

  Code declarations(const Stmt* node) {
    Pieces text(Code::Kind::Control);
    std::vector<std::string> numbers;
    for (const VarDecl* variable : declaredBy(node)) {
      text << (variable == declaredBy(node).front() ? "" : " ")
           << (variable->isStaticLocal() ? "static " : "")
           << declaration(variable->getType(), variable->getNameAsString(), unit_);
      if (variable->hasInit())
        text << " = " << read(variable->getInit());
      text << ";";
      if (variable->hasInit() && variable->hasLocalStorage() && !variable->hasAttrs() &&
          variable->getType()->isArithmeticType() && !variable->getType().isVolatileQualified() &&
          text.code.operands.back().type.name == valueTypeOf(variable->getType(), unit_).name)
        numbers.push_back(variable->getNameAsString());
    }
    if (numbers.size() < declaredBy(node).size())
      numbers.clear();
    return inForm(text.code.operands.empty() ? "" : form::declaring(numbers), text.code);
  }

  Code forLoop(const ForStmt* loop) {
    const Stmt* init = loop->getInit();
    const bool several = declaredBy(init).size() > 1;
    Pieces text(Code::Kind::Control);
    text << "for (";
    if (init && !several)
      text << read(init);
    text << (isa_and_nonnull<DeclStmt>(init) && !several ? " " : "; ");
    if (loop->getCond())
      text << read(loop->getCond());
    text << "; ";
    if (loop->getInc())
      text << read(loop->getInc());
    text << ") " << block(loop->getBody());
    return several ? build::block({read(init), text.code}) : text.code;
  }

  /// clang prints the node's own tokens, and its children become operands.
  Code printedByClang(const Stmt* node, Code::Kind kind) {
    struct Cutter : PrinterHelper {
      std::function<bool(const Stmt*)> cut;
      bool handledStmt(Stmt* part, raw_ostream&) override { return cut(part); }
    } cutter;
    Pieces text(kind);
    std::string printed;
    llvm::raw_string_ostream out(printed);
    const auto flush = [&] {
      std::ranges::replace(printed, '\n', ' ');
      text << std::exchange(printed, {});
    };
    cutter.cut = [&](const Stmt* part) {
      if (part != node) {
        flush();
        text << read(part);
        printed = isa<Expr>(part) ? "" : " ";
      }
      return part != node;
    };
    node->printPretty(out, &cutter, printingPolicy(unit_), 0, " ", &unit_.context);
    printed.resize(StringRef(printed).rtrim().size());
    flush();
    return text.code;
  }

  const BodyContext& context_;
  const Unit& unit_;
  std::set<int> directed_; ///< The offsets of the statements that underDirectives is reading.
  /// While the expansion of a macro is read: the nodes that its use shows.
  const std::set<const Stmt*>* shown_ = nullptr;
};

} // namespace

bool measuresArray(const Stmt* node) {
  const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
  return size && !size->isArgumentType() && variableOf(size->getArgumentExpr()) &&
         size->getTypeOfArgument()->isArrayType();
}

Code readBody(const Stmt* node, const BodyContext& context, const Unit& unit) {
  return Reader(context, unit).read(node);
}

std::string expandedText(const Stmt* node, const Unit& unit) {
  return toC(readBody(node, {}, unit));
}

} // namespace espalier::c
