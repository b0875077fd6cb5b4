#include "core/frontend/c/cxx/mirror.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

const TemplateArgument& argumentOf(QualType type, unsigned position) {
  return cast<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())
      ->getTemplateArgs()[position];
}

bool isSystems(const Decl* declared) {
  return declared->getASTContext().getSourceManager().isInSystemHeader(declared->getLocation());
}

} // namespace

Library libraryClassOf(QualType type) {
  const auto* record =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (!record || !record->isInStdNamespace() ||
      argumentOf(type, 0).getKind() != TemplateArgument::Type)
    return Library::None;
  const StringRef name = record->getName();
  const QualType element = argumentOf(type, 0).getAsType();
  if (name == "span" || name == "basic_string" || name == "basic_string_view" ||
      (name == "vector" && !element->isBooleanType()))
    return Library::Sequence;
  if (name == "unique_ptr" || name == "shared_ptr")
    return Library::Owner;
  if (name == "array" && argumentOf(type, 1).getAsIntegral() != 0)
    return Library::Array;
  return name == "complex" && element->isRealFloatingType() ? Library::Complex : Library::None;
}

const Decl* outermostAround(const Decl* declared) {
  const DeclContext* around = declared->getLexicalDeclContext();
  return around->getRedeclContext()->isFileContext() ? declared
                                                     : outermostAround(cast<Decl>(around));
}

QualType Mirror::type(QualType original) {
  if (const ArrayType* array = context.getAsArrayType(original)) {
    const QualType element = type(array->getElementType());
    const auto* fixed = dyn_cast<ConstantArrayType>(array);
    return fixed ? context.getConstantArrayType(element, fixed->getSize(), nullptr, {}, 0)
                 : context.getIncompleteArrayType(element, {}, 0);
  }
  const QualType plain = original.getCanonicalType().getUnqualifiedType();
  QualType result = plain;
  if (plain->isPointerOrReferenceType())
    result = plain->getPointeeType()->isFunctionType()
                 ? context.VoidPtrTy
                 : context.getPointerType(type(plain->getPointeeType()));
  else if (const EnumDecl* enumeration = plain->getAsEnumDecl())
    result = enumeration->getIntegerType().getCanonicalType();
  else if (libraryClassOf(plain) == Library::Complex)
    result = context.getComplexType(argumentOf(plain, 0).getAsType());
  else if (libraryClassOf(plain) == Library::Array)
    result = context.getConstantArrayType(type(argumentOf(plain, 0).getAsType()),
                                          argumentOf(plain, 1).getAsIntegral(), nullptr, {}, 0);
  else if (const CXXRecordDecl* declared = plain->getAsCXXRecordDecl())
    result = record(declared);
  else if (plain->isNullPtrType() || plain->isMemberPointerType() || plain->isFunctionType() ||
           plain->isPlaceholderType() || plain->isDependentType())
    result = context.VoidPtrTy;
  return context.getQualifiedType(result, original.getQualifiers());
}

QualType Mirror::record(const CXXRecordDecl* original) {
  const QualType written = context.getCanonicalTagType(original);
  if (isSystems(original) && original->isExternCContext())
    return written;
  RecordDecl*& known = records_[original->getCanonicalDecl()];
  if (known)
    return context.getCanonicalTagType(known);
  RecordDecl* made = known =
      RecordDecl::Create(context, original->isUnion() ? TagTypeKind::Union : TagTypeKind::Struct,
                         context.getTranslationUnitDecl(), original->getLocation(),
                         original->getLocation(), &context.Idents.get(freshName(original)));
  originals[made] = original;
  made->startDefinition();
  if (const Library kind = libraryClassOf(written); kind != Library::None) {
    QualType element = argumentOf(written, 0).getAsType();
    if (kind == Library::Owner && element->isArrayType())
      element = context.getAsArrayType(element)->getElementType();
    addField(made, itemsField, context.getPointerType(type(element)));
    if (kind == Library::Sequence)
      addField(made, sizeField, context.UnsignedLongTy);
  } else if (original = original->getDefinition();
             original && !original->isLambda() &&
             !(isSystems(original) && !original->isAggregate() && original->getName() != "pair")) {
    for (int count = 0; const CXXBaseSpecifier& base : original->bases())
      addField(made, fmt::format("{}base{}", madeUp, count++), type(base.getType()),
               base.getType()->getAsCXXRecordDecl());
    for (const FieldDecl* field : original->fields())
      addField(made,
               field->getIdentifier() ? field->getNameAsString()
                                      : fmt::format("{}part{}", madeUp, field->getFieldIndex()),
               type(field->getType()), field);
  }
  if (made->field_empty())
    addField(made, fmt::format("{}unknown", madeUp), context.CharTy);
  made->completeDefinition();
  return context.getCanonicalTagType(made);
}

void Mirror::addField(RecordDecl* record, const std::string& name, QualType type,
                      const NamedDecl* original) {
  const auto* field = dyn_cast_or_null<FieldDecl>(original);
  const SourceLocation place = original ? original->getLocation() : record->getLocation();
  FieldDecl* made = FieldDecl::Create(
      context, record, place, place, &context.Idents.get(name), type, nullptr,
      field && field->getIdentifier() ? field->getBitWidth() : nullptr, false, ICIS_NoInit);
  made->setAccess(AS_public);
  record->addDecl(made);
  if (original)
    originals[made] = original;
}

FieldDecl* Mirror::field(const Expr* object, const NamedDecl* original) const {
  if (const RecordDecl* record = object->getType()->getAsRecordDecl())
    for (FieldDecl* candidate : record->fields())
      if (const auto found = originals.find(candidate);
          declaresSameEntity(found == originals.end() ? candidate : found->second, original))
        return candidate;
  return nullptr;
}

FieldDecl* Mirror::field(const Expr* object, StringRef name) {
  return *llvm::find_if(object->getType()->getAsRecordDecl()->fields(),
                        [&](const FieldDecl* candidate) { return candidate->getName() == name; });
}

std::optional<uint64_t> Mirror::fixedExtent(QualType translated) const {
  const auto found = originals.find(translated->getAsRecordDecl());
  const auto* span =
      found == originals.end() ? nullptr : dyn_cast<ClassTemplateSpecializationDecl>(found->second);
  if (!span || !span->isInStdNamespace() || span->getName() != "span")
    return std::nullopt;
  const llvm::APSInt extent = span->getTemplateArgs()[1].getAsIntegral();
  return extent.isAllOnes() ? std::nullopt : std::optional(extent.getZExtValue());
}

std::string Mirror::freshName(const NamedDecl* original) {
  const auto* record = dyn_cast<TagDecl>(original);
  const NamedDecl* named = record && record->getTypedefNameForAnonDecl()
                               ? record->getTypedefNameForAnonDecl()
                               : original;
  std::string name = named->getIdentifier() ? named->getName().str() : record ? "unnamed" : "call";
  const std::string own = name;
  for (const DeclContext* around = original->getDeclContext();
       !around->isTranslationUnit() && !around->isFunctionOrMethod(); around = around->getParent())
    if (const auto* outer = dyn_cast<NamedDecl>(around); outer && outer->getIdentifier() &&
                                                         !around->isInlineNamespace() &&
                                                         !around->isTransparentContext())
      name = outer->getName().str() + "_" + name;
  // A variable of the file keeps its name, which no other declaration then takes.
  if (name == own && isa<VarDecl, EnumConstantDecl>(original))
    return name;
  const auto isTaken = [&](const std::string& candidate) {
    const auto found = context.Idents.find(candidate);
    const bool inSource = found != context.Idents.end();
    return names_.contains(candidate) ||
           (inSource && (candidate != own || found->second->getBuiltinID() != 0));
  };
  std::string fresh = name;
  for (int number = 2; isTaken(fresh); ++number)
    fresh = fmt::format("{}_{}", name, number);
  return *names_.insert(fresh).first;
}

VarDecl* Mirror::variable(DeclContext* owner, const std::string& name, QualType type,
                          SourceLocation place, StorageClass storage) const {
  return VarDecl::Create(context, owner, place, place, &context.Idents.get(name), type, nullptr,
                         storage);
}

VarDecl* Mirror::outer(const ValueDecl* original) {
  VarDecl*& known = outers_[original->getCanonicalDecl()];
  if (known)
    return known;
  const auto* declared = dyn_cast<VarDecl>(original);
  const VarDecl* defined = nullptr;
  if (declared && !declared->getAnyInitializer(defined))
    defined = nullptr;
  const QualType own = declared
                           ? type((defined ? defined : declared->getMostRecentDecl())->getType())
                           : type(original->getType()).withConst();
  const Nodes nodes{context, preprocessor, original->getLocation()};
  Expr* value = nullptr;
  if (!declared)
    value = nodes.integer(cast<EnumConstantDecl>(original)->getInitVal(), own.getUnqualifiedType());
  else if (defined && !isa<ParmVarDecl>(defined) && !defined->getInit()->isValueDependent() &&
           context.getBaseElementType(own).isConstQualified() && defined->evaluateValue())
    value = nodes.constant(*defined->evaluateValue(), own);
  known = variable(context.getTranslationUnitDecl(), freshName(original), own,
                   original->getLocation(), value ? SC_Static : SC_Extern);
  if (value)
    known->setInit(value);
  if (declared)
    known->setTSCSpec(declared->getTSCSpec());
  originals[known] = original;
  return known;
}

FunctionDecl* Mirror::function(const FunctionDecl* original, const std::set<unsigned>& copied) {
  FunctionDecl*& known = functions_[{original->getCanonicalDecl(), copied}];
  if (known)
    return known;
  const bool defined = original->hasBody(original) && isa<CompoundStmt>(original->getBody());
  std::vector<ParmVarDecl*> parameters;
  std::vector<QualType> types;
  const auto add = [&](const std::string& name, QualType own, SourceLocation place) {
    parameters.push_back(ParmVarDecl::Create(context, context.getTranslationUnitDecl(), place,
                                             place, &context.Idents.get(name), own, nullptr,
                                             SC_None, nullptr));
    parameters.back()->setScopeInfo(0, types.size());
    types.push_back(own);
  };
  const auto* method = dyn_cast<CXXMethodDecl>(original);
  if (method && method->isImplicitObjectMemberFunction() && !isLambdaCallOperator(method))
    add("this",
        type(copied.contains(copiedObject) ? method->getFunctionObjectParameterType()
                                           : method->getThisType()),
        original->getLocation());
  for (const ParmVarDecl* parameter : original->parameters()) {
    const unsigned position = parameter->getFunctionScopeIndex();
    QualType own = type(copied.contains(position) ? parameter->getType().getNonReferenceType()
                                                  : parameter->getType());
    if (parameter->getOriginalType()->isConstantArrayType())
      own = context.getQualifiedType(context.getDecayedType(type(parameter->getOriginalType())),
                                     own.getQualifiers());
    // The elements of a pack share one name.
    const bool named = parameter->getIdentifier() && llvm::none_of(parameters, [&](auto* earlier) {
                         return earlier->getName() == parameter->getName();
                       });
    add(named ? parameter->getNameAsString() : fmt::format("{}{}", madeUp, position), own,
        parameter->getLocation());
    originals[parameters.back()] = parameter;
  }
  FunctionProtoType::ExtProtoInfo prototype;
  prototype.Variadic = original->isVariadic();
  prototype.ExtInfo = prototype.ExtInfo.withNoReturn(original->isNoReturn());
  // New functions can go only before the class or function that holds this one.
  const FunctionDecl* pattern = original->getTemplateInstantiationPattern();
  const SourceLocation begin = outermostAround(pattern ? pattern : original)->getBeginLoc();
  known = FunctionDecl::Create(
      context, context.getTranslationUnitDecl(), begin, original->getLocation(),
      &context.Idents.get(original->isExternC() ? original->getNameAsString()
                                                : freshName(original)),
      context.getFunctionType(type(original->getReturnType()), types, prototype), nullptr, SC_None);
  for (ParmVarDecl* parameter : parameters)
    parameter->setOwningFunction(known);
  known->setParams(parameters);
  for (const Attr* attribute : original->attrs())
    if (isa<ConstAttr, PureAttr, WeakAttr, TargetAttr, TargetClonesAttr>(attribute))
      known->addAttr(attribute->clone(context));
  originals[known] = original;
  if (defined)
    pending.push_back({original, known});
  return known;
}

} // namespace espalier::c
