#include "core/frontend/ir/invariants.h"

namespace espalier::ir {
namespace {

/// Bytes [begin, end) from the start of an object.
struct Bytes {
  int64_t begin = 0;
  int64_t end = 0;
};

/// What an access of `size` bytes can touch of its object, if subscripts of array members stay in
/// bounds; nothing if it can be anywhere.
std::optional<Bytes> reachOf(const Value* pointer, int64_t size, const DataLayout& layout) {
  Bytes bytes{0, size};
  for (pointer = pointer->stripPointerCasts(); const auto* step = dyn_cast<GEPOperator>(pointer);
       pointer = step->getPointerOperand()->stripPointerCasts()) {
    const llvm::Type* outer = nullptr;
    for (auto index = gep_type_begin(step); index != gep_type_end(step);
         outer = index.getIndexedType(), ++index) {
      const auto* constant = dyn_cast<ConstantInt>(index.getOperand());
      const auto* array = dyn_cast_or_null<ArrayType>(outer);
      if (constant) {
        const int64_t offset =
            index.isStruct() ? layout.getStructLayout(index.getStructType())
                                   ->getElementOffset(constant->getZExtValue())
                             : constant->getSExtValue() * index.getSequentialElementStride(layout);
        bytes = {bytes.begin + offset, bytes.end + offset};
      } else if (array && array->getNumElements() > 1) {
        bytes.end += (array->getNumElements() - 1) * index.getSequentialElementStride(layout);
      } else {
        return {};
      }
    }
  }
  return isa<PHINode, SelectInst>(pointer) ? std::nullopt : std::optional(bytes);
}

std::optional<Bytes> reachOf(const Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access))
    return {};
  const DataLayout& layout = access.getDataLayout();
  return reachOf(getLoadStorePointerOperand(&access),
                 layout.getTypeStoreSize(getLoadStoreType(&access)).getKnownMinValue(), layout);
}

bool isPure(const Instruction& instruction) {
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst,
             FreezeInst, MinMaxIntrinsic>(instruction);
}

} // namespace

Invariants::Invariants(const Stretch& stretch, Analyses& analyses)
    : stretch_(stretch), analyses_(analyses) {
  for (Instruction& instruction : instructions(stretch.function())) {
    if (instruction.mayWriteToMemory() && !polly::isIgnoredIntrinsic(&instruction))
      writers_.push_back(&instruction);
    const auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isPointerTy() || !stretch.computes(load))
      continue;
    const std::optional<Bytes> reach = reachOf(*load);
    if (!reach || reach->end - reach->begin > load->getDataLayout().getPointerSize())
      tables_.merge(rootsOf(load->getPointerOperand()));
  }
}

int Invariants::formOf(const Value* value) {
  if (const auto known = forms_.find(value); known != forms_.end())
    return known->second;
  const auto* instruction = dyn_cast<Instruction>(value);
  std::vector<int64_t> form = {reinterpret_cast<intptr_t>(value)};
  if (const auto* load = dyn_cast<LoadInst>(value)) {
    int64_t offset = 0;
    const Value* base =
        GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout());
    form = {Instruction::Load, reinterpret_cast<intptr_t>(load->getType()), formOf(base), offset};
  } else if (instruction && isPure(*instruction) &&
             analyses_.dominators.isReachableFromEntry(instruction->getParent())) {
    const auto* comparison = dyn_cast<CmpInst>(value);
    const auto* step = dyn_cast<GetElementPtrInst>(value);
    form = {instruction->getOpcode(), comparison ? int64_t{comparison->getPredicate()} : 0,
            reinterpret_cast<intptr_t>(step ? step->getSourceElementType() : value->getType())};
    for (const Value* operand : instruction->operand_values())
      form.push_back(formOf(operand));
  }
  return forms_[value] = numbers_.emplace(form, numbers_.size()).first->second;
}

std::set<int> Invariants::rootsOf(const Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  std::set<int> roots;
  for (const Value* object : objects)
    roots.insert(formOf(object));
  return roots;
}

bool Invariants::overwrites(Instruction& writer, const LoadInst& load) {
  const SmallVector<Use*, 2> addresses = addressesOf(writer);
  if (addresses.empty())
    return true;
  const std::set<int> read = rootsOf(load.getPointerOperand());
  if (none_of(rootsOf(addresses.back()->get()), [&](int root) { return read.contains(root); }))
    return false;
  const std::optional<Bytes> written = reachOf(writer);
  const std::optional<Bytes> loaded = reachOf(load);
  return !written || !loaded || (written->begin < loaded->end && loaded->begin < written->end);
}

bool Invariants::current(const LoadInst& load) {
  // A path that passes the load again sees the new contents.
  SmallPtrSet<BasicBlock*, 1> again = {const_cast<BasicBlock*>(load.getParent())};
  const auto between = [&](const Instruction& writer) {
    if (stretch_.computes(&writer))
      return true;
    if (stretch_.computes(&load) || !analyses_.dominators.dominates(&load, &writer))
      return false;
    return writer.getParent() == load.getParent() ||
           isPotentiallyReachable(&writer, stretch_.first(), &again, &analyses_.dominators);
  };
  return load.isSimple() && none_of(writers_, [&](Instruction* writer) {
           // A call in the stretch keeps it from being a region, and should be the reason given.
           if (stretch_.computes(writer) && addressesOf(*writer).empty())
             return false;
           return between(*writer) && overwrites(*writer, load);
         });
}

bool Invariants::loadsRow(const Value* value) {
  const auto* load = dyn_cast<LoadInst>(value);
  return load && load->getType()->isPointerTy() &&
         any_of(rootsOf(load->getPointerOperand()),
                [&](int root) { return tables_.contains(root); }) &&
         current(*load);
}

bool Invariants::invariant(const Value* value) {
  if (!stretch_.computes(value))
    return !loadsRow(value);
  if (const auto known = invariant_.find(value); known != invariant_.end())
    return known->second;
  const auto& instruction = *cast<Instruction>(value);
  const auto* load = dyn_cast<LoadInst>(value);
  return invariant_[value] = (load ? current(*load) && !loadsRow(load) : isPure(instruction)) &&
                             all_of(instruction.operand_values(),
                                    [&](const Value* operand) { return invariant(operand); });
}

int Invariants::identity(const Value* value) {
  std::vector<const Value*> open = {value};
  for (ValueSet seen; !open.empty();) {
    const auto* part = dyn_cast<Instruction>(open.back());
    open.pop_back();
    if (!part || !seen.insert(part).second || !(isa<LoadInst>(part) || isPure(*part)))
      continue;
    if (isa<LoadInst>(part) && !current(*cast<LoadInst>(part)))
      return numbers_
          .emplace(std::vector<int64_t>{reinterpret_cast<intptr_t>(value)}, numbers_.size())
          .first->second;
    append_range(open, part->operand_values());
  }
  return formOf(value);
}

} // namespace espalier::ir
