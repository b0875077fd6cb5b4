// Computing the elements of an array where they are read.

#include "core/steps/dataflow.h"
#include "core/steps/steps.h"
#include "core/steps/transplant.h"

namespace espalier {
namespace {

/// A read, and the statement that wrote what it finds.
struct Supply {
  Reference read;
  Reference write;
  isl::map source; ///< The function { Consumer[] -> Producer[] }.
};

bool isProduct(const Expr& value) {
  const Expr& node = value.meaning();
  const bool transparent = node.is(Operator::Negate) || node.is(Operator::Plus) ||
                           (node.kind == Expr::Kind::Cast && node[0].type.name == node.type.name);
  return transparent ? isProduct(node[0]) : node.is(Operator::Multiply) && node.type.isFloating();
}

/// Whether a compiler could fuse a product in the place of the reference with an addition.
bool isAdded(const Expr& body, int reference) {
  bool added = false;
  forEachNode(body, [&](const Expr& node) {
    if (node.op != Operator::Add && node.op != Operator::Subtract)
      return;
    for (const Expr& operand : node.operands) {
      const Expr* inner = &operand.meaning();
      while (inner->is(Operator::Negate) || inner->kind == Expr::Kind::Cast)
        inner = &(*inner)[0].meaning();
      added = added || inner->reference == reference;
    }
  });
  return added;
}

/// What the store kept of the value: it is converted, and it is rounded before it is added.
Expr asStored(Expr value, bool added) {
  if (value.meaning().kind == Expr::Kind::Conversion)
    value = build::cast(value.type, value.meaning()[0]);
  if (added && isProduct(value))
    value = build::binary(value, Operator::Multiply, build::integer(1));
  value.parenthesized = value.kind == Expr::Kind::Binary || value.kind == Expr::Kind::Select ||
                        value.kind == Expr::Kind::Unary || value.kind == Expr::Kind::Macro;
  return value;
}

class Inliner {
public:
  Inliner(const State& state, const Array& array)
      : state_(state), array_(array), aim_("inline " + array.label), flow_(state, aim_),
        writes_(flow_.writesOf(array.name)) {}

  State run() {
    const std::vector<Reference> reads = flow_.readsOf(array_.name);
    if (reads.empty() || writes_.empty())
      throw NotApplicable(fmt::format("cannot {}: the region does not {} it", aim_,
                                      reads.empty() ? "read" : "write"));
    flow_.requireUnseen(array_);
    Program program = *state_.program;
    std::set<int> producers;
    std::set<const Access*> replaced;
    isl::union_set repeated = isl::union_set::empty(program.context.ctx());
    for (const Reference& read : reads) {
      const Supply supply = supplyOf(read);
      substitute(program, supply);
      producers.insert(supply.write.statement);
      replaced.insert(read.access);
      if (!read.access->conditional)
        repeated = repeated.unite(supply.source.range());
    }
    isl::union_set dropped = isl::union_set::empty(program.context.ctx());
    for (const int producer : flow_.unneeded(producers, replaced, repeated))
      dropped = dropped.unite(flow_.statement(producer).domain);
    return withoutStatements(std::move(program), state_.tree, dropped);
  }

private:
  /// { Consumer[] -> Producer[] }: the instances of `write` that no other follows before the read.
  isl::map lastWrites(const Reference& read, const Reference& write) const {
    isl::map last = flow_.earlierWrites(read, write);
    if (last.is_empty() || (writes_.size() == 1 && last.is_single_valued()))
      return last;
    for (const Reference& later : writes_)
      last = last.subtract(
          flow_.earlierWrites(read, later)
              .apply_range(flow_.order().inOrder(write.statement, later.statement).reverse()));
    return last.coalesce();
  }

  Supply supplyOf(const Reference& read) const {
    const Statement& consumer = flow_.statement(read.statement);
    const auto fail = [&](const std::string& why) {
      flow_.fail(read.statement, consumer.name + ' ' + why);
    };
    requireRewritable(state_, consumer, *read.access, aim_);
    if (!consumer.body)
      fail("has no body");
    if (read.access->inBound)
      fail("is in a loop whose bound reads it");
    if (std::ranges::count(writes_, read.statement, &Reference::statement) != 0)
      fail("also writes it. Try compute-at");
    std::optional<Supply> found;
    for (const Reference& write : writes_) {
      const isl::map source = lastWrites(read, write);
      if (!flow_.occurs(source))
        continue;
      if (found)
        fail(fmt::format("reads values of both {} and {}. Try compute-at",
                         flow_.statement(found->write.statement).name,
                         flow_.statement(write.statement).name));
      found = {read, write,
               source.is_single_valued() ? source : source.intersect_params(context())};
    }
    if (!found || !read.access->relation.domain().intersect_params(context()).is_subset(
                      found->source.domain()))
      fail("may read a value of it from before the region");
    requirePlainAssignment(found->write);
    return *found;
  }

  void requirePlainAssignment(const Reference& write) const {
    const Statement& producer = flow_.statement(write.statement);
    flow_.requireRepeatable(write.statement);
    requireRewritable(state_, producer, *write.access, aim_);
    const Expr* body = producer.body ? &producer.body->meaning() : nullptr;
    if (!body || body->kind != Expr::Kind::Assign || body->op != Operator::None ||
        !body->type.isNumber() || (*body)[0].meaning().reference != write.access->reference ||
        write.access->conditional || std::ranges::count_if(producer.accesses, &Access::writes) > 1)
      flow_.fail(write.statement,
                 producer.name + " is not one plain assignment of a number. Try compute-at");
  }

  void substitute(Program& program, const Supply& supply) const {
    const Statement& producer = flow_.statement(supply.write.statement);
    Statement& consumer = program.statements[supply.read.statement];
    const Expr& value = producer.body->meaning()[1];
    for (const Access& input : producer.accesses)
      if (!input.writes())
        flow_.requireUnchanged({supply.write.statement, &input}, supply.read.statement,
                               supply.source);
    if (const auto name = capturedName(program, value, producer, consumer))
      flow_.fail(supply.read.statement, fmt::format("{} means one thing in {} and another in {}",
                                                    *name, producer.name, consumer.name));
    const Access& read = *supply.read.access;
    const std::size_t known = consumer.accesses.size();
    const Expr moved = asStored(transplant(program, value, producer, consumer, supply.source),
                                isAdded(*consumer.body, read.reference));
    for (Access& input : consumer.accesses | std::views::drop(known)) {
      input.certainIfRun = read.certainIfRun && !input.conditional;
      input.conditional = input.conditional || read.conditional;
    }
    consumer.flops += producer.flops;
    setBody(consumer, rewritten(*consumer.body, [&](const Expr& node) {
              return node.reference == read.reference ? std::optional(moved) : std::nullopt;
            }));
  }

  const isl::set& context() const { return state_.program->context; }

  const State& state_;
  const Array& array_;
  std::string aim_;
  Dataflow flow_;
  std::vector<Reference> writes_;
};

Proposal proposeInline(const State& state, const Selection& selection) {
  const Statement& statement = selectedStatement(selection);
  const auto write = std::ranges::find_if(statement.accesses, &Access::writes);
  if (write == statement.accesses.end())
    throw NotApplicable(statement.name + " writes nothing", statement.lines.first);
  return {.editable = state.program->array(write->array).name};
}

} // namespace

State inlineArray(const State& state, const Array& array) {
  return Inliner(state, array).run();
}

StepList inlineSteps() {
  return {{{"inline",
            {arg::array()},
            "Storage",
            "Puts the expression that ARRAY was assigned in the place of each read of it. The "
            "assignment goes, unless the array may be read after the region."},
           [](const State& state, Arguments& arguments) {
             return inlineArray(state, arguments.array());
           },
           proposeInline}};
}

} // namespace espalier
