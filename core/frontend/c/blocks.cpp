#include "core/frontend/c/blocks.h"

#include "core/frontend/c/refusal.h"

#include <clang/Basic/Builtins.h>

namespace espalier::c {
namespace {

/// A number of bytes as a product, so that `n * m * sizeof(double)` divides by `sizeof(double[m])`.
class Size {
public:
  explicit Size(const Evaluator& evaluator) : evaluator_(evaluator.apart()) {}

  /// Throws NotAffine.
  void multiply(const Expr* expr) {
    const Expr* bare = expr->IgnoreParenCasts();
    const auto* product = dyn_cast<BinaryOperator>(bare);
    const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(bare);
    evaluator_.scope().modelled.insert(expr);
    if (product && product->getOpcode() == BO_Mul && isWide(expr)) {
      multiply(product->getLHS());
      multiply(product->getRHS());
    } else if (size && size->getKind() == UETT_SizeOf && isWide(expr)) {
      for (const isl::pw_aff& factor : factorsOf(size->getTypeOfArgument()))
        add(factor);
    } else {
      add(evaluator_.value(expr));
    }
  }

  /// How many objects of the type it makes. Throws NotAffine.
  isl::pw_aff countOf(QualType type) {
    isl::pw_aff divisor = constant(1);
    for (const isl::pw_aff& factor : factorsOf(type)) {
      const auto same =
          llvm::find_if(variable_, [&](const isl::pw_aff& own) { return equal(own, factor); });
      if (factor.is_cst())
        divisor = divisor.mul(factor);
      else if (same != variable_.end())
        variable_.erase(same);
      else
        throw NotAffine();
    }
    if (variable_.size() > 1 || constantOf(divisor).value_or(0) <= 0)
      throw NotAffine();
    const isl::pw_aff total = variable_.empty() ? fixed_ : fixed_.mul(variable_[0]);
    if (!modulo(total, divisor).ne_set(constant(0)).is_disjoint(evaluator_.domain()))
      throw NotAffine();
    evaluator_.commit();
    return total.div(divisor).floor();
  }

  /// The extents of an array type, and the bytes of an element.
  std::vector<isl::pw_aff> factorsOf(QualType type) const {
    const ASTContext& context = evaluator_.scope().unit.context;
    std::vector<isl::pw_aff> factors;
    while (const ArrayType* array = context.getAsArrayType(type)) {
      const std::optional<isl::pw_aff> extent = extentOf(array, evaluator_);
      if (!extent)
        throw NotAffine();
      factors.push_back(*extent);
      type = array->getElementType();
    }
    factors.push_back(constant(context.getTypeSizeInChars(type).getQuantity()));
    return factors;
  }

private:
  /// Whether no conversion around the expression is to a type below int.
  bool isWide(const Expr* expr) const {
    const ASTContext& context = evaluator_.scope().unit.context;
    const auto* conversion = dyn_cast<CastExpr>(expr->IgnoreParens());
    return expr->getType()->isIntegerType() &&
           context.getIntWidth(expr->getType()) >= context.getIntWidth(context.IntTy) &&
           (!conversion || isWide(conversion->getSubExpr()));
  }

  void add(const isl::pw_aff& factor) {
    if (factor.is_cst())
      fixed_ = fixed_.mul(factor);
    else
      variable_.push_back(factor);
  }

  Evaluator evaluator_;
  isl::pw_aff fixed_ = constant(1);
  std::vector<isl::pw_aff> variable_;
};

const Expr* typedPointer(const Expr* pointer) {
  const auto* conversion = dyn_cast<CastExpr>(pointer->IgnoreParens());
  return conversion && pointer->getType()->isVoidPointerType() &&
                 conversion->getSubExpr()->getType()->isPointerType()
             ? typedPointer(conversion->getSubExpr())
             : pointer;
}

/// Lets the last subscript run over `count` elements.
void spread(Reference& reference, const isl::pw_aff& count) {
  const isl::pw_aff offset = symbol(freshIterator("element"));
  reference.place.advance(Polynomial{{offset}});
  reference.where = reference.where.intersect(within(offset, count));
}

void addDimension(Reference& reference, const isl::pw_aff& extent) {
  reference.place.steps.push_back({.subscript = Polynomial()});
  spread(reference, extent);
}

std::vector<Reference> block(const CallExpr* call, unsigned argument, AccessKind kind,
                             const Evaluator& evaluator) {
  const Scope& scope = evaluator.scope();
  const Expr* pointer = typedPointer(call->getArg(argument));
  const QualType type = pointer->getType()->getPointeeType();
  Reference reference{pointeeOf(pointer, evaluator), kind, evaluator.domain()};
  reference.line = scope.unit.line(call);
  try {
    Size size(evaluator);
    size.multiply(call->getArg(2));
    const isl::pw_aff count = size.countOf(type);
    if (!reference.place.steps.empty() && !reference.place.steps.back().field)
      spread(reference, count);
    else if (constantOf(count) != 1)
      throw NotAffine();
    const std::vector<isl::pw_aff> factors = size.factorsOf(type);
    for (const isl::pw_aff& extent : llvm::drop_end(factors))
      addDimension(reference, extent);
  } catch (const NotAffine&) {
    throw Refusal{"the size " + scope.cite(call->getArg(2)) +
                      " is no affine number of whole elements",
                  "Write it as a count times sizeof of the element, or use a loop.", "subscript"};
  }
  return fieldsOf(reference, scope.unit.context.getBaseElementType(type),
                  "the memory at " + scope.cite(pointer));
}

unsigned blockKind(const CallExpr* call) {
  return call->getDirectCallee() && call->getNumArgs() == 3 && call->getBuiltinCallee()
             ? call->getDirectCallee()->getMemoryFunctionKind()
             : 0;
}

} // namespace

Reference wholeOf(const VarDecl* variable, AccessKind kind, const Evaluator& evaluator) {
  const Unit& unit = evaluator.scope().unit;
  Reference reference{{variable}, kind, evaluator.domain(), false, nullptr, unit.line(variable)};
  for (const ArrayType* array = unit.context.getAsArrayType(variable->getType()); array;
       array = unit.context.getAsArrayType(array->getElementType()))
    addDimension(reference, *extentOf(array, evaluator));
  return reference;
}

std::vector<Reference> fieldsOf(Reference whole, QualType type, const std::string& what) {
  if (whole.node)
    whole.whole = std::exchange(whole.node, nullptr);
  if (const auto* array = dyn_cast_or_null<ConstantArrayType>(type->getAsArrayTypeUnsafe())) {
    addDimension(whole, constant(array->getSExtSize()));
    return fieldsOf(whole, array->getElementType(), what);
  }
  // As no pointer changes, reading one depends on nothing.
  if (type->isIncompleteArrayType() || (type->isPointerType() && whole.kind == AccessKind::Read))
    return {};
  if (type->isPointerType())
    throw Refusal{"writing " + what + " changes a pointer", "Copy its numbers one by one.",
                  "pointer"};
  const RecordDecl* record = type->getAsRecordDecl();
  if (!record || type.isVolatileQualified()) {
    checkElementType(type, what);
    return {whole};
  }
  std::vector<Reference> parts;
  for (const FieldDecl* field : record->fields()) {
    if (record->isUnion() || field->isBitField())
      throw Refusal{what + " holds a union or a bit-field, which shares its memory with others",
                    "Use plain fields of a struct.", "type"};
    Reference part = whole;
    part.place.steps.push_back({.field = field});
    llvm::append_range(parts, fieldsOf(part, field->getType(), what));
  }
  return parts;
}

Reference withoutFields(Reference reference) {
  std::vector<Step>& steps = reference.place.steps;
  const auto field = llvm::find_if(steps, [](const Step& step) { return step.field; });
  if (field != steps.end() && reference.kind == AccessKind::Write)
    reference.kind = AccessKind::MayWrite;
  steps.erase(field, steps.end());
  if (reference.place.root->getType()->getBaseElementTypeUnsafe()->isRecordType())
    reference.node = nullptr;
  return reference;
}

bool isBlockCall(const CallExpr* call) {
  return llvm::is_contained({Builtin::BImemset, Builtin::BImemcpy, Builtin::BImemmove},
                            blockKind(call));
}

std::vector<Reference> blockReferences(const CallExpr* call, const Evaluator& evaluator) {
  std::vector<Reference> references;
  if (blockKind(call) != Builtin::BImemset)
    references = block(call, 1, AccessKind::Read, evaluator);
  llvm::append_range(references, block(call, 0, AccessKind::Write, evaluator));
  return references;
}

} // namespace espalier::c
