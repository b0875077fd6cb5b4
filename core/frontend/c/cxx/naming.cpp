#include "core/frontend/c/cxx/naming.h"

#include "core/frontend/c/cxx/mirror.h"
#include "core/frontend/c/refusal.h"

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

PrintingPolicy policyOf(const ASTContext& context) {
  PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = true;
  policy.SuppressTagKeyword = true;
  return policy;
}

/// Whether a friend declaration is of this function or class.
bool befriends(const FriendDecl* declaration, const DeclContext* code) {
  const auto* function = dyn_cast<FunctionDecl>(code);
  if (const TypeSourceInfo* type = declaration->getFriendType())
    return declaresSameEntity(type->getType()->getAsCXXRecordDecl(), cast<Decl>(code));
  return function &&
         (declaresSameEntity(declaration->getFriendDecl(), function) ||
          declaresSameEntity(declaration->getFriendDecl(), function->getPrimaryTemplate()));
}

[[noreturn]] void refuseInstantiation(const std::string& argument) {
  throw Refusal{
      fmt::format("its template is instantiated with {}, which cannot be named there, so an "
                  "export could not tell that instantiation from others",
                  argument),
      "Instantiate it first with types that are declared before it, or load the file with --ir.",
      "type"};
}

} // namespace

bool Naming::isDeclaredBefore(const Decl* declared, SourceLocation place) const {
  if (const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(declared))
    declared = instance->getSpecializedTemplate();
  const SourceManager& sources = context_.getSourceManager();
  const SourceLocation first = declared->getCanonicalDecl()->getLocation();
  return first.isInvalid() || sources.isBeforeInTranslationUnit(sources.getExpansionLoc(first),
                                                                sources.getExpansionLoc(place));
}

bool Naming::isAccessible(const NamedDecl* member) const {
  const auto* record = dyn_cast<CXXRecordDecl>(member->getDeclContext());
  if (!record || member->getAccess() == AS_public || member->getAccess() == AS_none)
    return true;
  for (const DeclContext* code = function_; !code->isFileContext(); code = code->getParent()) {
    const auto* own = dyn_cast<CXXRecordDecl>(code);
    if (declaresSameEntity(own, record) ||
        (own && member->getAccess() == AS_protected && !isa<FieldDecl>(member) &&
         own->isDerivedFrom(record)) ||
        llvm::any_of(record->friends(),
                     [&](const FriendDecl* one) { return befriends(one, code); }))
      return true;
  }
  return false;
}

bool Naming::canName(const NamedDecl* declared) const {
  const DeclContext* around = declared->getDeclContext();
  if (!isAccessible(declared))
    return false;
  if (around->isFunctionOrMethod())
    return around->Encloses(function_) && isDeclaredBefore(declared, place_);
  if (const auto* tag = dyn_cast<TagDecl>(around))
    return declared->isCXXInstanceMember() || tag->Encloses(function_) ||
           (tag->isTransparentContext() ? canName(tag)
                                        : canName(context_.getCanonicalTagType(tag)));
  return isDeclaredBefore(declared, place_);
}

bool Naming::canName(const TemplateArgument& argument, bool outside) const {
  if (argument.getKind() == TemplateArgument::Pack)
    return llvm::all_of(argument.pack_elements(),
                        [&](const TemplateArgument& one) { return canName(one, outside); });
  if (argument.getKind() == TemplateArgument::Integral)
    return canName(argument.getIntegralType(), outside);
  return argument.getKind() == TemplateArgument::Type && canName(argument.getAsType(), outside);
}

bool Naming::canName(QualType type, bool outside) const {
  type = context_.getBaseElementType(type.getCanonicalType());
  if (type->isPointerOrReferenceType())
    return canName(type->getPointeeType(), outside);
  const TagDecl* tag = type->getAsTagDecl();
  if (!tag)
    return true;
  const FunctionDecl* pattern = function_->getTemplateInstantiationPattern();
  const SourceLocation before = outermostAround(pattern ? pattern : function_)->getBeginLoc();
  const auto* instance = dyn_cast<ClassTemplateSpecializationDecl>(tag);
  return tag->hasNameForLinkage() && canName(tag) &&
         (!outside || (!tag->getParentFunctionOrMethod() && tag->getAccess() != AS_private &&
                       tag->getAccess() != AS_protected && isDeclaredBefore(tag, before))) &&
         (!instance || llvm::all_of(instance->getTemplateArgs().asArray(),
                                    [&](const auto& one) { return canName(one, outside); }));
}

std::string Naming::nameOf(const NamedDecl* declared) const {
  if (declared->getDeclContext()->getRedeclContext()->isFunctionOrMethod())
    return declared->getNameAsString();
  if (const auto* tag = dyn_cast<TagDecl>(declared->getDeclContext()->getRedeclContext()))
    return nameOf(context_.getCanonicalTagType(tag)) + "::" + declared->getNameAsString();
  std::string text;
  llvm::raw_string_ostream out(text);
  declared->printQualifiedName(out, policyOf(context_));
  return text;
}

std::string Naming::nameOf(QualType type, bool asWritten) const {
  return asWritten ? TypeName::getFullyQualifiedName(type, context_, policyOf(context_))
                   : type.getCanonicalType().getAsString(policyOf(context_));
}

std::string Naming::sameType(const std::string& written, QualType type) const {
  if (!canName(type))
    refuseInstantiation(nameOf(type));
  return fmt::format("__is_same({}, {})", written, nameOf(type));
}

void Naming::addConditions(const FunctionDecl* function,
                           std::vector<std::string>& conditions) const {
  const FunctionDecl* pattern = function->getTemplateInstantiationPattern();
  const FunctionTemplateDecl* described =
      pattern ? pattern->getDescribedFunctionTemplate() : nullptr;
  if (!described || !function->getTemplateSpecializationArgs())
    return;
  for (const auto [parameter, argument] :
       llvm::zip(*described->getTemplateParameters(),
                 function->getTemplateSpecializationArgs()->asArray())) {
    const std::string name = parameter->getNameAsString();
    if (name.empty() || parameter->isImplicit())
      continue;
    if (argument.getKind() == TemplateArgument::Type)
      conditions.push_back(sameType(name, argument.getAsType()));
    else if (argument.getKind() == TemplateArgument::Integral)
      conditions.push_back(fmt::format("{}{} == {}",
                                       argument.getIntegralType()->isEnumeralType() ? "(long)" : "",
                                       name, llvm::toString(argument.getAsIntegral(), 10)));
    else
      refuseInstantiation("an argument for " + name);
  }
  // The types of `auto` parameters have no names.
  if (llvm::any_of(*described->getTemplateParameters(), std::mem_fn(&Decl::isImplicit)))
    for (const auto [written, actual] : llvm::zip(pattern->parameters(), function->parameters()))
      if (written->getType()->isDependentType() && written->getIdentifier())
        conditions.push_back(
            sameType(fmt::format("decltype({})", written->getNameAsString()), actual->getType()));
}

std::vector<std::string> Naming::instantiation() const {
  std::vector<std::string> conditions;
  for (const DeclContext* part = function_; !part->isFileContext(); part = part->getParent()) {
    if (const auto* function = dyn_cast<FunctionDecl>(part))
      addConditions(function, conditions);
    // In its members, a class template's own name is that of the instantiation.
    if (const auto* record = dyn_cast<ClassTemplateSpecializationDecl>(part);
        record && !record->isExplicitSpecialization() &&
        function_->getTemplateSpecializationKind() != TSK_ExplicitSpecialization)
      conditions.push_back(
          sameType(record->getNameAsString(), context_.getCanonicalTagType(record)));
  }
  return conditions;
}

} // namespace espalier::c
