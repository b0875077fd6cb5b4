#include "core/frontend/ir/debug_info.h"

#include <llvm/Demangle/Demangle.h>

namespace espalier::ir {
namespace {

/// A pointer to the variable that Fortran source names, as an argument or a variable of the host
/// is.
bool isByReference(const Value* value) {
  const auto* argument = dyn_cast<Argument>(value);
  const auto* instruction = dyn_cast<Instruction>(value);
  const Function* function = argument      ? argument->getParent()
                             : instruction ? instruction->getFunction()
                                           : nullptr;
  return function && value->getType()->isPointerTy() && isFortran(*function->getParent()) &&
         !findDVRDeclares(const_cast<Value*>(value)).empty();
}

const DIVariable* localVariableOf(Value* value) {
  const auto* instruction = dyn_cast<Instruction>(value);
  // A copy such as `j = i` gives a value a second variable; its own is announced first.
  const auto rank = [&](const DbgVariableRecord* record) {
    const bool own = instruction ? record->getParent() == instruction->getParent()
                                 : record->getVariable()->isParameter();
    return std::pair(!own, record->getVariable()->getLine());
  };
  const DbgVariableRecord* best = nullptr;
  for (const DbgVariableRecord* record : isa<AllocaInst>(value) || isByReference(value)
                                             ? findDVRDeclares(value)
                                             : findDVRValues(value)) {
    const bool whole = record->getExpression()->getNumElements() == 0;
    const bool invented = record->getVariable()->getName().starts_with("__") ||
                          record->getVariable()->getName().starts_with(".");
    if (whole && !invented && !record->getDebugLoc().getInlinedAt() &&
        (!best || rank(record) < rank(best)))
      best = record;
  }
  return best ? best->getVariable() : nullptr;
}

/// The scalar at a constant offset in an object.
struct Part {
  std::string path; ///< ".n", ".size[1]"
  const DIType* type = nullptr;
  std::optional<DescriptorField> field;
};

/// The parts are named after the intrinsic functions that give them.
Part descriptorPart(const DICompositeType& type, int64_t offset) {
  constexpr int64_t headBytes = 24;
  if (offset < headBytes)
    return {offset == 0 ? "" : ".head"};
  const std::array names = {"lbound", "size", "stride"};
  const DIType* element = bare(type.getBaseType());
  const int dimension = (offset - headBytes) / descriptorDimensionBytes;
  const int kind = (offset - headBytes) % descriptorDimensionBytes / 8;
  return {fmt::format(".{}{}", names.at(kind), dimension + 1), nullptr,
          DescriptorField{static_cast<DescriptorField::Kind>(kind), dimension,
                          element ? static_cast<int64_t>(element->getSizeInBits() / 8) : 0}};
}

/// The bytes that a member takes, which flang does not give for a descriptor.
int64_t bytesOf(const DIDerivedType& member) {
  const DIType* type = bare(member.getBaseType());
  return isDescriptor(type)
             ? descriptorDimensionBytes * (1 + cast<DICompositeType>(type)->getElements().size())
         : member.getSizeInBits() || !type ? member.getSizeInBits() / 8
                                           : type->getSizeInBits() / 8;
}

Part partAt(const DIType* type, int64_t offset) {
  const auto* composite = dyn_cast_or_null<DICompositeType>(bare(type));
  if (!composite)
    return {"", offset == 0 ? type : nullptr};
  if (isDescriptor(composite))
    return descriptorPart(*composite, offset);
  if (composite->getTag() == dwarf::DW_TAG_array_type) {
    const DIType* element = bare(composite->getBaseType());
    const int64_t size = element ? element->getSizeInBits() / 8 : 0;
    if (size == 0)
      return {};
    const Part inner = partAt(element, offset % size);
    return {fmt::format("[{}]{}", offset / size, inner.path), inner.type};
  }
  for (const auto& [member, start] : membersOf(composite))
    if (start <= offset && offset < start + bytesOf(*member)) {
      const Part inner = partAt(member->getBaseType(), offset - start);
      // The members of std::vector and its like mean nothing to the user.
      const bool hidden = member->getName().empty() || member->getName().starts_with("_M_") ||
                          member->getName().starts_with("__");
      return {(hidden ? "" : "." + member->getName().str()) + inner.path, inner.type, inner.field};
    }
  return {};
}

const Value* baseOf(const LoadInst& load, int64_t& offset) {
  return GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, load.getDataLayout());
}

std::string nameInIr(const Value* value) {
  if (const auto* global = dyn_cast<GlobalVariable>(value)) {
    const std::string name = demangle(global->getName());
    return name.substr(name.find_last_of(":.") + 1);
  }
  // A pass that derives a value from a nameless one leaves only its suffix: ".024".
  const StringRef name = value->getName().split('.').first;
  return name == "indvars" || name.starts_with("scevgep") ? "" : name.str();
}

std::string labelOfLoad(const LoadInst& load) {
  int64_t offset = 0;
  const Value* base = baseOf(load, offset);
  const std::string owner = labelOf(base);
  if (isa<GetElementPtrInst>(base) && !load.hasName() && variableOf(getUnderlyingObject(base)))
    return "element of " + labelOf(getUnderlyingObject(base));
  if (owner.empty() || isa<GetElementPtrInst>(base))
    return nameInIr(&load);
  const Part part = partAt(pointeeOf(base), offset);
  std::string path = part.path;
  const auto* field = dyn_cast<GetElementPtrInst>(load.getPointerOperand());
  if (!part.type && field && field->getSourceElementType()->isStructTy() && field->hasName())
    path = "." + StringRef(nameInIr(field)).rtrim("0123456789").str();
  if (isObject(base))
    return owner + path;
  if (path.empty())
    return offset == 0 ? "*" + owner : fmt::format("{}+{}", owner, offset);
  if (path.front() != '.')
    return owner + path;
  return (owner == "this" ? "" : owner + "->") + path.substr(1);
}

/// "v.size()" for the difference of two pointers that v holds, in elements.
std::string labelOfDistance(const Value* value) {
  using namespace PatternMatch;
  const Value* bytes = value;
  const Value* start = nullptr;
  if (const auto* scaled = dyn_cast<PossiblyExactOperator>(value); scaled && scaled->isExact())
    bytes = scaled->getOperand(0);
  if (!match(bytes, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value(start)))))
    return "";
  const std::string owner = labelOf(getUnderlyingObject(start));
  return owner.empty() ? "" : owner + ".size()";
}

const DIType* typeOf(const Value* value) {
  if (const DIVariable* variable = variableOf(value))
    return variable->getType();
  const auto* load = dyn_cast<LoadInst>(value);
  if (!load)
    return nullptr;
  int64_t offset = 0;
  const Value* base = baseOf(*load, offset);
  return partAt(pointeeOf(base), offset).type;
}

} // namespace

const DIVariable* variableOf(const Value* value) {
  if (const auto* global = dyn_cast<GlobalVariable>(value)) {
    SmallVector<DIGlobalVariableExpression*> variables;
    global->getDebugInfo(variables);
    return variables.empty() ? nullptr : variables.front()->getVariable();
  }
  return isa<Instruction, Argument>(value) ? localVariableOf(const_cast<Value*>(value)) : nullptr;
}

std::string labelOf(const Value* value) {
  if (const DIVariable* variable = variableOf(value))
    return variable->getName().str();
  if (const auto* load = dyn_cast<LoadInst>(value))
    return labelOfLoad(*load);
  if (isa<TruncInst>(value) && variableOf(cast<Instruction>(value)->getOperand(0)))
    return labelOf(cast<Instruction>(value)->getOperand(0));
  if (const auto* product = dyn_cast<MulOperator>(value);
      product && variableOf(product->getOperand(0)) && variableOf(product->getOperand(1)))
    return labelOf(product->getOperand(0)) + " * " + labelOf(product->getOperand(1));
  const std::string size = labelOfDistance(value);
  return size.empty() ? nameInIr(value) : size;
}

bool isObject(const Value* pointer) {
  const DIVariable* variable = variableOf(pointer);
  const DIType* type = variable ? bare(variable->getType()) : nullptr;
  return isa<AllocaInst, GlobalVariable>(pointer) || isByReference(pointer) ||
         (type && type->getTag() == dwarf::DW_TAG_reference_type);
}

const DIType* pointeeOf(const Value* pointer) {
  if (isa<AllocaInst, GlobalVariable>(pointer) || isByReference(pointer))
    return bare(typeOf(pointer));
  const auto* type = dyn_cast_or_null<DIDerivedType>(bare(typeOf(pointer)));
  return type ? bare(type->getBaseType()) : nullptr;
}

const DIType* bare(const DIType* type) {
  while (type && is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_const_type,
                               dwarf::DW_TAG_volatile_type, dwarf::DW_TAG_restrict_type},
                              type->getTag()))
    type = cast<DIDerivedType>(type)->getBaseType();
  return type;
}

std::vector<std::pair<const DIDerivedType*, int64_t>> membersOf(const DIType* type) {
  std::vector<std::pair<const DIDerivedType*, int64_t>> members;
  const auto* composite = dyn_cast_or_null<DICompositeType>(bare(type));
  if (!composite || composite->getTag() == dwarf::DW_TAG_union_type)
    return members;
  for (const DINode* element : composite->getElements()) {
    const auto* member = dyn_cast_or_null<DIDerivedType>(element);
    if (!member || member->isStaticMember() || member->isBitField() || member->isVirtual())
      continue;
    const int64_t start = member->getOffsetInBits() / 8;
    if (member->getTag() == dwarf::DW_TAG_member)
      members.emplace_back(member, start);
    else if (member->getTag() == dwarf::DW_TAG_inheritance)
      for (const auto& [inherited, offset] : membersOf(member->getBaseType()))
        members.emplace_back(inherited, start + offset);
  }
  return members;
}

bool isFortran(const Module& module) {
  const NamedMDNode* producers = module.getNamedMetadata("llvm.ident");
  return producers && any_of(producers->operands(), [](const MDNode* producer) {
           return cast<MDString>(producer->getOperand(0))->getString().contains("flang");
         });
}

bool isDescriptor(const DIType* type) {
  const auto* composite = dyn_cast_or_null<DICompositeType>(bare(type));
  return composite && composite->getRawDataLocation();
}

std::optional<DescriptorField> descriptorField(const LoadInst& load) {
  int64_t offset = 0;
  const Value* base = baseOf(load, offset);
  return load.getType()->isIntegerTy(64) ? partAt(pointeeOf(base), offset).field : std::nullopt;
}

std::string functionName(const Function& function) {
  if (function.getSubprogram() && isFortran(*function.getParent()))
    return function.getSubprogram()->getName().lower();
  std::string symbol = function.getName().str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()))
    return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

bool isSystemFunction(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  if (source && source->getFile() != source->getUnit()->getFile() &&
      (source->getFilename().contains("usr/include/") ||
       source->getFilename().contains("usr/lib/") ||
       source->getFilename().contains("include/c++/")))
    return true;
  return any_of(std::array{"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx"},
                [&](const char* prefix) { return function.getName().starts_with(prefix); });
}

} // namespace espalier::ir
