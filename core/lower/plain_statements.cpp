#include "core/lower/plain_statements.h"

#include "core/lower/lanes.h"
#include "core/model/control_forms.h"
#include "core/model/library_calls.h"

#include <span>

namespace espalier {
namespace {

using code::Block;
using code::Node;
using Kind = Expr::Kind;

bool isSkip(const Expr& node) {
  return form::is(node, form::skip);
}

std::vector<Expr> partsOf(const Expr& statement) {
  const Expr& node = statement.meaning();
  return node.kind == Kind::Block ? node.operands : std::vector{statement};
}

Expr inOne(const std::vector<Expr>& parts) {
  return parts.size() == 1 ? parts.front() : build::block(parts);
}

bool alwaysSkips(const std::vector<Expr>& parts) {
  return !parts.empty() && isSkip(parts.back().meaning());
}

/// What follows `if (...) continue;` moves into the other arm. A `continue` that is left over
/// stands deeper than that.
std::vector<Expr> withoutSkips(std::span<const Expr> parts) {
  const auto first =
      std::ranges::find_if(parts, [](const Expr& one) { return anyNode(one, isSkip); });
  std::vector<Expr> result(parts.begin(), first);
  if (first == parts.end() || isSkip(first->meaning()))
    return result;
  const Expr& test = first->meaning();
  std::vector<Expr> yes;
  std::vector<Expr> no;
  if (test.kind == Kind::If) {
    yes = partsOf(test[1]);
    no = test.operands.size() > 2 ? partsOf(test[2]) : no;
  }
  if (!alwaysSkips(yes) && !alwaysSkips(no) && (test.kind != Kind::If || first + 1 != parts.end()))
    return {parts.begin(), parts.end()};
  std::vector<Expr>& goesOn = alwaysSkips(yes) ? no : yes;
  goesOn.insert(goesOn.end(), first + 1, parts.end());
  yes = withoutSkips(yes);
  no = withoutSkips(no);
  Expr choice{.kind = Kind::If, .operands = {test[0], inOne(yes), inOne(no)}};
  if (yes.empty())
    choice.operands = {build::unary(Operator::Not, test[0]), inOne(no)};
  else if (no.empty())
    choice.operands.pop_back();
  result.push_back(choice);
  return result;
}

class Declarations {
public:
  Declarations(const Expr& whole, const NameMaker& name) : name_(name) {
    forEachNode(whole, [&](const Expr& node) {
      if (const Expr* root =
              node.stores() || node.is(Operator::AddressOf) ? &node[0].bare() : nullptr)
        changed_.insert(root->text);
      calls_ = calls_ || (node.kind == Kind::Call && libraryFunctionOf(node).empty());
    });
  }

  /// What the names of the statement's own variables stand for.
  using Meanings = std::map<std::string, Expr>;

  Expr replace(const Expr& statement, Meanings known) {
    Expr node = statement.meaning();
    if (node.kind == Kind::If || form::is(node, form::skippable)) {
      for (Expr& operand : node.operands)
        operand = replace(operand, known);
      return node;
    }
    if (node.kind != Kind::Block)
      return withMeanings(statement, known);
    std::vector<Expr> parts;
    for (const Expr& part : node.operands) {
      const std::vector<std::string> names = form::numbersDeclaredBy(part);
      for (std::size_t at = 0; at < names.size(); ++at)
        declare(names[at], withMeanings(part[at], known), known, parts);
      if (names.empty())
        parts.push_back(replace(part, known));
    }
    return build::block(parts);
  }

  const std::vector<Expr>& variables() const { return variables_; }

private:
  static Expr withMeanings(const Expr& expr, const Meanings& known) {
    return rewritten(expr, [&](const Expr& node) {
      const auto found = node.kind == Kind::Name ? known.find(node.text) : known.end();
      return found == known.end() ? std::nullopt : std::optional(found->second);
    });
  }

  /// Whether it is a short formula in integers that the statement leaves alone. Where it stands in
  /// the place of its name, a subscript still shows how it moves.
  bool isIndex(const Expr& value) const {
    constexpr int mostNodes = 40;
    int nodes = 0;
    return !calls_ && value.kind != Kind::Conversion && !anyNode(value, [&](const Expr& node) {
      const bool reads = node.kind == Kind::Variable && !changed_.contains(node.text);
      return ++nodes > mostNodes || !node.type.isInteger() ||
             !(reads || node.kind == Kind::Integer || node.kind == Kind::Binary ||
               node.kind == Kind::Conversion || node.kind == Kind::Cast);
    });
  }

  void declare(const std::string& name, const Expr& value, Meanings& known,
               std::vector<Expr>& parts) {
    if (!changed_.contains(name) && isIndex(value)) {
      known[name] = value;
      return;
    }
    known[name] = variables_.emplace_back(build::variable(name_(name), value.type.unqualified()));
    changed_.insert(variables_.back().text);
    parts.push_back(build::assign(variables_.back(), value));
  }

  const NameMaker& name_;
  std::set<std::string> changed_;
  bool calls_ = false; ///< It calls a function that may change other variables.
  std::vector<Expr> variables_;
};

Node withCode(const code::Instance& instance, const Expr& code) {
  code::Instance part = instance;
  part.code = code;
  return {std::move(part)};
}

/// The numbers that the block reads from the struct. None if it does anything else with it.
std::optional<std::vector<Expr>> fieldsReadFrom(const Expr& record, const Block& block) {
  const auto isRecord = [&](const Expr& node) { return node.meaning() == record; };
  std::vector<Expr> fields;
  long otherUses = 0;
  code::forEachExpr(block, [&](const Expr& whole) {
    forEachNode(whole, [&](const Expr& node) {
      const bool changes = node.stores() || node.is(Operator::AddressOf);
      otherUses += node.kind == Kind::Variable && isRecord(node) ? 1 : 0;
      otherUses += changes && rootOf(node[0]) && isRecord(*rootOf(node[0])) ? 1 : 0;
      if (node.kind != Kind::Member || !isRecord(node[0]) || !node.type.isNumber())
        return;
      --otherUses;
      if (std::ranges::count(fields, node) == 0)
        fields.push_back(node);
    });
  });
  return otherUses == 0 ? std::optional(fields) : std::nullopt;
}

/// For a declaration of a struct at `position`.
void splitRecord(Block& block, std::size_t position, const NameMaker& name) {
  const code::Declare declaration = *block[position].as<code::Declare>();
  const Expr& record = declaration.variable;
  const auto first = std::find_if(
      block.begin() + static_cast<long>(position) + 1, block.end(), [&](const Node& node) {
        return std::ranges::count(code::freeVariables({node}), record.text, &Expr::text) > 0;
      });
  const code::Instance* copy = first == block.end() ? nullptr : first->as<code::Instance>();
  if (declaration.value || !copy || copy->code.kind != Kind::Assign || copy->code[0] != record ||
      !rootOf(copy->code[1]) || anyNode(copy->code[1], [&](const Expr& node) {
        return node.stores() || node.kind == Kind::Call || node == record;
      }))
    return;
  Block rest(first + 1, block.end());
  const std::optional<std::vector<Expr>> fields = fieldsReadFrom(record, rest);
  if (!fields)
    return;
  Block loads;
  for (const Expr& field : *fields) {
    const Expr variable =
        build::variable(name(record.text + "_" + field.text), field.type.unqualified());
    loads.push_back(
        {code::Declare{variable, build::member(copy->code[1], field.text, field.type)}});
    code::rewriteAll(rest, [&](const Expr& node) {
      return node.kind == Kind::Member && node == field ? std::optional(variable) : std::nullopt;
    });
  }
  block.erase(first, block.end());
  block[position] = {code::Comment{"The fields of " + record.text + " are read one by one."}};
  code::append(block, std::move(loads));
  code::append(block, std::move(rest));
}

} // namespace

std::optional<PlainStatement> plainFormOf(const Expr& statement, const NameMaker& name) {
  const auto isControl = [](const Expr& node) { return node.kind == Kind::Control; };
  if (!anyNode(statement, isControl))
    return PlainStatement{statement};
  Declarations declarations(statement, name);
  Expr code = declarations.replace(statement, {});
  if (form::is(code, form::skippable))
    code = inOne(withoutSkips(partsOf(code[0])));
  return anyNode(code, isControl) ? std::nullopt
                                  : std::optional(PlainStatement{code, declarations.variables()});
}

void makePlain(Block& block, const NameMaker& name) {
  Block out;
  for (Node& node : block) {
    makePlain(node.body, name);
    makePlain(node.otherwise, name);
    const code::Instance* instance = node.as<code::Instance>();
    const auto plain = instance ? plainFormOf(instance->code, name) : std::nullopt;
    for (const Expr& variable : plain ? plain->variables : std::vector<Expr>())
      out.push_back({code::Declare{variable, build::integer(0)}});
    out.push_back(plain ? withCode(*instance, plain->code) : std::move(node));
  }
  block = std::move(out);
  for (std::size_t position = 0; position < block.size(); ++position)
    if (const auto* declaration = block[position].as<code::Declare>();
        declaration && declaration->variable.type.kind == Type::Kind::Record)
      splitRecord(block, position, name);
}

} // namespace espalier
