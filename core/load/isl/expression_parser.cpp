#include "core/load/isl/expression_parser.h"

#include "core/load/isl/source.h"
#include "core/load/isl/words.h"
#include "core/model/expr_text.h"

#include <QByteArray>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace espalier::isltext {
namespace {

using enum Operator;

/// The binary operators, from those that bind least.
const std::vector<std::vector<Operator>> precedences = {{Or},
                                                        {And},
                                                        {BitOr},
                                                        {BitXor},
                                                        {BitAnd},
                                                        {Equal, NotEqual},
                                                        {Less, LessEqual, Greater, GreaterEqual},
                                                        {ShiftLeft, ShiftRight},
                                                        {Add, Subtract},
                                                        {Multiply, Divide, Remainder}};

bool isKeyword(std::string_view word) {
  static const std::set<std::string_view> keywords = {
      "if",      "else",  "for",      "while", "do",     "switch", "case",
      "default", "break", "continue", "goto",  "return", "sizeof"};
  return keywords.contains(word);
}

bool isTagKeyword(std::string_view word) {
  return word == "struct" || word == "union" || word == "enum";
}

bool leadsSomewhere(const Type& type) {
  return type.isPointer() || type.isArray();
}

Expr indexed(const Expr& base, const Expr& position) {
  if (leadsSomewhere(base.type))
    return build::index(base, position);
  return {.kind = Expr::Kind::Index, .type = doubleType(), .operands = {base, position}};
}

Expr dereferenced(const Expr& pointer) {
  return {Expr::Kind::Unary,
          leadsSomewhere(pointer.type) ? pointer.type.target() : doubleType(),
          Dereference,
          {pointer}};
}

} // namespace

ExpressionParser::Level::Level(ExpressionParser& parser) : depth_(parser.depth_) {
  if (++depth_ > maxBodyNesting)
    throw SyntaxError{parser.tokens_.peek().span.begin,
                      fmt::format("it passes the limit of {} levels of nesting", maxBodyNesting)};
}

Expr ExpressionParser::expression() {
  Expr value = assignment();
  while (tokens_.accept(","))
    value = build::binary(value, Comma, assignment());
  return value;
}

Expr ExpressionParser::assignment() {
  const Level level(*this);
  const int begin = tokens_.peek().span.begin;
  Expr target = conditional();
  for (const Operator op : {None, Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight,
                            BitAnd, BitOr, BitXor})
    if (tokens_.at(symbolOf(op) + "=")) {
      store(target, begin, op != None);
      tokens_.take();
      return build::assign(target, assignment(), op);
    }
  return target;
}

void ExpressionParser::store(const Expr& target, int begin, bool reads) {
  using Kind = Expr::Kind;
  if (references_)
    return;
  if (target.reference >= 0) {
    body_.references[target.reference].reads = reads;
    body_.references[target.reference].writes = true;
  } else if (target.kind == Kind::Variable) {
    body_.references.push_back({target.text, {}, {begin, tokens_.end()}, reads, true});
  } else if (target.kind != Kind::Name && target.kind != Kind::Index &&
             target.kind != Kind::Member && !target.is(Dereference)) {
    throw SyntaxError{begin, toC(target) + " is no variable or element, so it cannot be assigned"};
  }
}

Expr ExpressionParser::conditional() {
  Expr condition = binary(0);
  if (!tokens_.accept("?"))
    return condition;
  const Level level(*this);
  body_.branches = true;
  const Expr yes = expression();
  tokens_.expect(":");
  return build::select(condition, yes, conditional());
}

Expr ExpressionParser::binary(std::size_t least) {
  Expr value = unary();
  for (std::size_t level = precedences.size(); level > least;) {
    const std::vector<Operator>& operators = precedences[level - 1];
    const auto op = std::ranges::find(operators, tokens_.peek().text, symbolOf);
    if (op == operators.end()) {
      --level;
      continue;
    }
    tokens_.take();
    body_.branches = body_.branches || *op == And || *op == Or;
    value = build::binary(value, *op, binary(level));
  }
  return value;
}

Expr ExpressionParser::unary() {
  const int begin = tokens_.peek().span.begin;
  for (const Operator op :
       {Negate, Plus, Not, Complement, Dereference, AddressOf, PreIncrement, PreDecrement})
    if (tokens_.accept(symbolOf(op))) {
      const Level level(*this);
      const int start = tokens_.peek().span.begin;
      const Expr operand = unary();
      if (op == PreIncrement || op == PreDecrement)
        store(operand, start, true);
      return op == Dereference ? numbered(dereferenced(operand), begin) : build::unary(op, operand);
    }
  if (tokens_.at("sizeof"))
    return sizeOf();
  return atTypeName() ? castOrCompound() : postfix(primary(), begin);
}

/// A name that is not known is a type if an operand follows its parentheses: `(real)i`.
bool ExpressionParser::atTypeName() const {
  const Token& word = tokens_.peek(1);
  if (!tokens_.at("(") || word.kind != Token::Kind::Name || isVariable(word.text))
    return false;
  const Token& after = tokens_.peek(3);
  return startsType(word.text) ||
         (tokens_.at(")", 2) && !references_ && after.kind != Token::Kind::End &&
          (after.kind != Token::Kind::Punctuator || after.text == "("));
}

Expr ExpressionParser::castOrCompound() {
  const Level level(*this);
  const int begin = tokens_.take().span.begin;
  std::string spelling;
  Type type = pointers(specifiers(spelling), spelling);
  Pieces compound;
  compound << "(" + spelling;
  while (tokens_.accept("[")) {
    compound << "[";
    if (!tokens_.at("]"))
      compound << assignment();
    tokens_.expect("]");
    compound << "]";
    type = Type::arrayOf(type, std::nullopt);
  }
  tokens_.expect(")");
  if (tokens_.at("{") || type.isArray())
    return postfix((compound << ")" << initializer()).as(Expr::Kind::Opaque, type), begin);
  Expr cast = build::cast(type, unary());
  cast.text = spelling;
  return cast;
}

Expr ExpressionParser::sizeOf() {
  const Level level(*this);
  const Type size = Type::integer(64, false);
  tokens_.take();
  if (!tokens_.at("(") || !startsType(tokens_.peek(1).text))
    return (Pieces() << "sizeof " << unary()).as(Expr::Kind::Opaque, size);
  tokens_.take();
  std::string spelling;
  pointers(specifiers(spelling), spelling);
  tokens_.expect(")");
  return build::literal("sizeof(" + spelling + ")", size);
}

Expr ExpressionParser::postfix(Expr value, int begin) {
  for (;;) {
    value = numbered(std::move(value), begin);
    if (tokens_.accept("[")) {
      value = indexed(value, expression());
      tokens_.expect("]");
    } else if (tokens_.at(".") || tokens_.at("->")) {
      value = member(tokens_.take().text == "." ? value : dereferenced(value));
    } else if (tokens_.at("++") || tokens_.at("--")) {
      store(value, begin, true);
      value = build::unary(tokens_.take().text == "++" ? PostIncrement : PostDecrement, value);
    } else {
      return value;
    }
  }
}

Expr ExpressionParser::member(const Expr& object) {
  const std::string field = name("a field");
  const auto record = declared_.fields.find(object.type.name);
  const bool known = record != declared_.fields.end() && record->second.contains(field);
  return {.kind = Expr::Kind::Member,
          .type = known ? record->second.at(field) : doubleType(),
          .operands = {object},
          .text = field};
}

Expr ExpressionParser::numbered(Expr node, int begin) const {
  for (std::size_t number = 0; references_ && number < references_->size(); ++number)
    if ((*references_)[number].begin == begin && (*references_)[number].end == tokens_.end())
      node.reference = static_cast<int>(number);
  return node;
}

Expr ExpressionParser::primary() {
  if (tokens_.peek().kind == Token::Kind::Number)
    return literalOf(tokens_.take());
  if (tokens_.peek().kind == Token::Kind::Quoted) {
    Expr literal = literalOf(tokens_.take());
    while (tokens_.peek().text.starts_with('"'))
      literal.text += fmt::format(" {}", tokens_.take().text);
    return literal;
  }
  if (!tokens_.accept("("))
    return named();
  Expr value = tokens_.at("{") ? block() : expression();
  tokens_.expect(")");
  if (value.isStatement())
    return (Pieces() << "(" << value << ")")
        .as(Expr::Kind::Opaque, value.operands.empty() ? Type() : value.operands.back().type);
  value.parenthesized = true;
  return value;
}

Expr ExpressionParser::named() {
  const int begin = tokens_.peek().span.begin;
  const std::string word = name("an expression");
  if (tokens_.accept("(")) {
    std::vector<Expr> arguments;
    while (!tokens_.accept(")")) {
      if (!arguments.empty() && !tokens_.accept(","))
        tokens_.unexpected("',' or ')'");
      arguments.push_back(assignment());
    }
    const auto own = declared_.names.find(word);
    return own == declared_.names.end() ? callOf(word, std::move(arguments))
                                        : build::call(word, arguments, own->second.unqualified());
  }
  for (const auto& scope : scopes_ | std::views::reverse)
    if (const auto local = scope.find(word); local != scope.end())
      return {.kind = Expr::Kind::Name, .type = local->second, .text = word};
  if (const auto variable = declared_.variables.find(word); variable != declared_.variables.end())
    return build::variable(word, variable->second);
  if (const auto known = declared_.names.find(word); known != declared_.names.end())
    return {.kind = Expr::Kind::Name, .type = known->second, .text = word};
  if (references_ && word.starts_with('$'))
    return build::subscript(QByteArray(word.c_str() + 1).toInt());
  if (references_)
    return constantNamed(word).value_or(
        Expr{.kind = Expr::Kind::Name, .type = intType(), .text = word});
  const std::optional<Expr> constant = constantNamed(word);
  return constant && !tokens_.at("[") ? *constant : reference(word, begin);
}

Expr ExpressionParser::reference(const std::string& name, int begin) {
  const std::size_t number = body_.references.size();
  body_.references.emplace_back();
  std::vector<Expr> subscripts;
  Type type = doubleType();
  while (tokens_.accept("[")) {
    subscripts.push_back(expression());
    tokens_.expect("]");
    if (subscripts.size() > maxDimensions)
      throw SyntaxError{begin,
                        fmt::format("{} passes the limit of {} subscripts", name, maxDimensions)};
    type = Type::arrayOf(type, std::nullopt);
  }
  Expr element = build::variable(name, type.decayed());
  for (const Expr& subscript : subscripts)
    element = build::index(element, subscript);
  element.reference = static_cast<int>(number);
  body_.references[number] = {name, subscripts, {begin, tokens_.end()}};
  return element;
}

Expr ExpressionParser::initializer() {
  if (!tokens_.accept("{"))
    return assignment();
  const Level level(*this);
  Pieces list;
  list << "{";
  while (!tokens_.accept("}")) {
    if (tokens_.accept("[")) {
      list << "[" << conditional() << "] = ";
      tokens_.expect("]");
      tokens_.expect("=");
    }
    list << initializer();
    if (!tokens_.at("}") && !tokens_.accept(","))
      tokens_.unexpected("',' or '}'");
    list << (tokens_.at("}") ? "" : ", ");
  }
  return (list << "}").as(Expr::Kind::Opaque);
}

Type ExpressionParser::specifiers(std::string& spelling) {
  static const std::set<std::string_view> qualifiers = {"const", "volatile", "register", "static"};
  std::vector<std::string_view> words;
  const auto namesType = [&] {
    return std::ranges::all_of(words,
                               [](std::string_view word) { return qualifiers.contains(word); }) &&
           tokens_.peek().kind == Token::Kind::Name &&
           (words.empty() || tokens_.peek(1).kind == Token::Kind::Name);
  };
  std::optional<Type> type;
  while (startsType(tokens_.peek().text) || namesType()) {
    const std::string_view word = words.emplace_back(tokens_.take().text);
    if (isTagKeyword(word)) {
      words.push_back(tokens_.take().text);
      type = word == "enum" ? intType()
                            : Type{Type::Kind::Record, 0, fmt::format("{} {}", word, words.back())};
    } else if (const auto known = declared_.typedefs.find(word);
               known != declared_.typedefs.end()) {
      type = known->second;
    }
  }
  if (words.empty())
    tokens_.unexpected("a type");
  spelling += fmt::format("{}", fmt::join(words, " "));
  Type result = type ? *type : typeOf(words);
  result.isConst = std::ranges::count(words, "const") > 0;
  return result;
}

Type ExpressionParser::pointers(Type type, std::string& spelling) {
  while (tokens_.accept("*")) {
    type = Type::pointerTo(type);
    spelling += spelling.ends_with(' ') || spelling.ends_with('*') ? "*" : " *";
    while (tokens_.at("const") || tokens_.at("restrict") || tokens_.at("__restrict") ||
           tokens_.at("volatile")) {
      type.isConst = type.isConst || tokens_.at("const");
      type.isRestrict = type.isRestrict || tokens_.peek().text.ends_with("restrict");
      spelling += fmt::format("{} ", tokens_.take().text);
    }
  }
  return type;
}

std::string ExpressionParser::name(const std::string& wanted) {
  const Token& token = tokens_.peek();
  if (token.kind != Token::Kind::Name || isKeyword(token.text) ||
      (isTypeWord(token.text) && !isVariable(token.text)))
    tokens_.unexpected(wanted);
  return std::string(tokens_.take().text);
}

bool ExpressionParser::startsType(std::string_view word) const {
  return isTypeWord(word) || isTagKeyword(word) || declared_.typedefs.contains(word);
}

bool ExpressionParser::isVariable(std::string_view name) const {
  return declared_.variables.contains(name) ||
         std::ranges::any_of(scopes_, [&](const auto& scope) { return scope.contains(name); });
}

} // namespace espalier::isltext
