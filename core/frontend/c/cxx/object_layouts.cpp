#include "core/frontend/c/cxx/object_layouts.h"

#include "core/frontend/c/cxx/mirror.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::c {
namespace {

constexpr const char* bytesPart = "espalier_bytes";
constexpr const char* membersPart = "espalier_members";
constexpr const char* pointerPart = "espalier_pointer";
constexpr const char* endPart = "espalier_end";

/// The elements of an array or of a class of the library.
QualType elementsOf(QualType type, const ASTContext& context) {
  if (const auto* instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())) {
    const QualType argument = instance->getTemplateArgs()[0].getAsType();
    if (libraryClassOf(type) != Library::Owner || !argument->isArrayType())
      return argument;
    type = argument;
  }
  return context.getAsArrayType(type)->getElementType();
}

long offsetOf(const FieldDecl* field) {
  const ASTContext& context = field->getASTContext();
  return static_cast<long>(context.getFieldOffset(field) / context.getCharWidth());
}

long offsetOf(const CXXRecordDecl* base, const CXXRecordDecl* record) {
  return record->getASTContext().getASTRecordLayout(record).getBaseClassOffset(base).getQuantity();
}

/// The fields of a class that are no classes themselves, at any depth, each with its offset.
void addLeaves(const CXXRecordDecl* record, long offset, std::multimap<long, QualType>& leaves) {
  for (const CXXBaseSpecifier& base : record->bases())
    if (const CXXRecordDecl* inner = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
      addLeaves(inner, offset + offsetOf(inner, record), leaves);
  for (const FieldDecl* field : record->fields())
    if (const CXXRecordDecl* inner = field->getType()->getAsCXXRecordDecl(); !inner)
      leaves.emplace(offset + offsetOf(field), field->getType());
    else if (!inner->isUnion())
      addLeaves(inner, offset + offsetOf(field), leaves);
}

} // namespace

long ObjectLayouts::sizeOf(QualType type) const {
  return type->isIncompleteType() || type->isFunctionType()
             ? 0
             : unit_.context.getTypeSizeInChars(type).getQuantity();
}

int ObjectLayouts::add(Layout layout) {
  layouts_.push_back(std::move(layout));
  return static_cast<int>(layouts_.size()) - 1;
}

void ObjectLayouts::addVariable(const VarDecl* translated, const ValueDecl* original) {
  const QualType type = translated->getType();
  const QualType object = original->getType().getNonReferenceType();
  const long word = sizeOf(unit_.context.VoidPtrTy);
  if (!type->isArrayType()) {
    const Part only =
        partFor(type, holdsAddress(translated, original) ? original->getType() : object, 0, 0);
    const long size = holdsAddress(translated, original) ? word : sizeOf(object);
    variables_.push_back(add({sizeOf(type), size, {only}}));
    return;
  }
  // The run's array may be shorter than the declared one, so a global gets a twin of its full size.
  const auto* variable = dyn_cast<VarDecl>(original);
  const int array =
      variable && variable->hasGlobalStorage() && sizeOf(object) > 0
          ? add({sizeOf(type), sizeOf(object), {partFor(type, object, 0, 0)}})
          : layoutOf(elementsOf(type, unit_.context), elementsOf(object, unit_.context));
  variables_.push_back(add({word, word, {{pointerPart, 0, 0, sizeOf(object), array}}}));
}

void ObjectLayouts::addPointer(QualType translated, QualType original) {
  const long word = sizeOf(translated);
  const int target = layoutOf(translated->getPointeeType(), original);
  variables_.push_back(add({word, word, {{pointerPart, 0, 0, sizeOf(original), target}}}));
}

ObjectLayouts::Part ObjectLayouts::partFor(QualType translated, QualType original, long from,
                                           long to) {
  const ASTContext& context = unit_.context;
  if (original->isPointerOrReferenceType() && translated->isPointerType()) {
    const int target = layoutOf(translated->getPointeeType(), original->getPointeeType());
    if (original->isReferenceType())
      return {pointerPart, from, to, sizeOf(original->getPointeeType()), target};
    if (target >= 0)
      return {pointerPart, from, to, 0, target};
  } else if (const ConstantArrayType* array = context.getAsConstantArrayType(translated)) {
    if (const int element = layoutOf(array->getElementType(), elementsOf(original, context));
        element >= 0)
      return {membersPart, from, to, array->getSExtSize(), element};
  } else if (const int record = translated->isRecordType() ? layoutOf(translated, original) : -1;
             record >= 0) {
    return {membersPart, from, to, 1, record};
  }
  return {bytesPart, from, to, std::min(sizeOf(translated), sizeOf(original))};
}

int ObjectLayouts::layoutOf(QualType translated, QualType original) {
  const RecordDecl* record = translated->getAsRecordDecl();
  if (sizeOf(translated) == 0 || sizeOf(original) == 0 || (record && !unit_.cxx->original(record)))
    return -1;
  const std::pair key(translated.getCanonicalType().getTypePtr(),
                      original.getCanonicalType().getTypePtr());
  if (const auto found = known_.find(key); found != known_.end())
    return found->second;
  // A class may lead back to itself, so it has its number before its parts are known.
  const int number = known_[key] = add({sizeOf(translated), sizeOf(original)});
  const std::vector<Part> parts =
      !record ? std::vector{partFor(translated, original, 0, 0)}
      : libraryClassOf(original) == Library::None
          ? partsOfClass(record, original->getAsCXXRecordDecl()->getDefinition())
          : partsOfContainer(record, original);
  layouts_[number].parts = parts;
  const bool alike =
      sizeOf(translated) == sizeOf(original) && llvm::all_of(parts, [](const Part& part) {
        return part.kind == bytesPart && part.from == part.to;
      });
  return known_[key] = alike ? -1 : number;
}

std::vector<ObjectLayouts::Part> ObjectLayouts::partsOfClass(const RecordDecl* translated,
                                                             const CXXRecordDecl* original) {
  std::vector<Part> parts;
  for (const FieldDecl* field : translated->fields()) {
    const NamedDecl* source = unit_.cxx->original(field);
    const auto* member = dyn_cast_or_null<FieldDecl>(source);
    const auto* base = dyn_cast_or_null<CXXRecordDecl>(source);
    const QualType type = field->getType();
    if (member &&
        (used_.contains(field) || unit_.context.getBaseElementType(type)->isArithmeticType() ||
         member->getType().isTriviallyCopyableType(unit_.context)))
      parts.push_back(type->isPointerType() && !used_.contains(field)
                          ? Part{bytesPart, offsetOf(field), offsetOf(member), sizeOf(type)}
                          : partFor(type, member->getType(), offsetOf(field), offsetOf(member)));
    else if (base && !base->isEmpty() && !original->isVirtuallyDerivedFrom(base))
      parts.push_back(partFor(type, unit_.context.getCanonicalTagType(base), offsetOf(field),
                              offsetOf(base, original)));
  }
  return parts;
}

/// Whatever the library, the first pointer to an element is to the first one, any later one is to
/// the end, and a number is the size.
std::vector<ObjectLayouts::Part> ObjectLayouts::partsOfContainer(const RecordDecl* translated,
                                                                 QualType original) {
  const ASTContext& context = unit_.context;
  const QualType element = elementsOf(original, context);
  const int target = layoutOf(translated->field_begin()->getType()->getPointeeType(), element);
  const long word = sizeOf(context.VoidPtrTy);
  const bool sized = libraryClassOf(original) == Library::Sequence;
  std::multimap<long, QualType> leaves;
  addLeaves(original->getAsCXXRecordDecl()->getDefinition(), 0, leaves);
  std::vector<Part> parts;
  for (bool first = true; const auto& [offset, type] : leaves) {
    const bool leads = type->isPointerType() &&
                       ASTContext::hasSameUnqualifiedType(type->getPointeeType(), element);
    if (leads && std::exchange(first, false))
      parts.push_back(target < 0 ? Part{bytesPart, 0, offset, word}
                                 : Part{pointerPart, 0, offset, 0, target});
    else if (leads && sized)
      parts.push_back({endPart, 0, offset, sizeOf(element), target});
    else if (sized && type->isIntegerType() && sizeOf(type) == word)
      parts.push_back({bytesPart, word, offset, word});
  }
  return parts;
}

std::string ObjectLayouts::definition() const {
  std::string parts;
  std::string layouts;
  for (std::size_t first = 0; const Layout& layout : layouts_) {
    layouts += fmt::format("{{{}, {}, {}, {}}}, ", layout.fromSize, layout.toSize, first,
                           layout.parts.size());
    first += layout.parts.size();
    for (const Part& part : layout.parts)
      parts += fmt::format("{{{}, {}, {}, {}, {}}}, ", part.kind, part.from, part.to, part.count,
                           part.layout);
  }
  return fmt::format("static const espalier_part espalier_all_parts[] = {{{}{{}}}};\n"
                     "static const espalier_layout espalier_all_layouts[] = {{{}{{}}}};\n"
                     "static const int espalier_all_variables[{}] = {{{}}};\n"
                     "const struct espalier_staging espalier_staging = {{espalier_all_parts, "
                     "espalier_all_layouts, espalier_all_variables}};\n",
                     parts, layouts, variables_.size() + 1, fmt::join(variables_, ", "));
}

} // namespace espalier::c
