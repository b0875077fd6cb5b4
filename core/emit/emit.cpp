#include "core/emit/emit.h"

#include "core/emit/loop_body.h"
#include "core/emit/openmp.h"
#include "core/emit/register_tile.h"
#include "core/emit/statement_text.h"
#include "core/emit/temporaries.h"
#include "core/model/c_tokens.h"
#include "core/model/error.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

namespace espalier {
namespace {

/// The lines of a statement, without the indentation that the source gave its later lines.
std::vector<std::string> linesOf(const std::string& code, const std::string& indent) {
  std::vector<std::string> lines;
  std::size_t margin = std::string::npos;
  for (const auto part : std::views::split(code, '\n')) {
    std::string line(part.begin(), part.end());
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!lines.empty())
      margin = std::min(margin, line.find_first_not_of(" \t"));
    if (!line.empty())
      lines.push_back(line);
  }
  for (std::string& line : lines | std::views::drop(1))
    line = (code.ends_with('}') ? "" : indent) + line.substr(margin);
  return lines;
}

class Writer {
public:
  Writer(const State& state, const EmitOptions& options)
      : state_(state), options_(options), parameters_(*state.program, state.program->context) {}

  Listing run() {
    const Order order(*state_.program, state_.tree);
    AstBlock ast = buildAst(state_, order);
    declareTemporaries(state_, order, ast);
    addPragmas(state_, order, ast, printer_);
    holdRegisterTiles(state_, order, ast, printer_);
    listing_.ast = block(ast);
    for (const FinalValue& last : state_.program->finalValues)
      assign(last);
    preamble_.insert(parameters_.preamble().begin(), parameters_.preamble().end());
    listing_.preamble = {preamble_.rbegin(), preamble_.rend()};
    return listing_;
  }

private:
  void line(const std::string& text, const std::string& statement = {},
            const std::string& loop = {}) {
    std::string indented;
    for (int level = 0; level < depth_; ++level)
      indented += options_.indent;
    listing_.lines.push_back({indented + text, statement, loop});
  }

  void pragma(const std::string& text) {
    if (text.empty())
      return;
    listing_.parallel = listing_.parallel || text.find("parallel") != std::string::npos;
    if (options_.guardPragmas)
      line("#ifdef _OPENMP");
    line(text);
    if (options_.guardPragmas)
      line("#endif");
  }

  std::vector<AstRow> block(AstBlock& contents) {
    const std::size_t outer = scope_.size();
    std::vector<std::string> allocated;
    std::map<const AstCall*, std::string> initialisers;
    for (const Declaration& declaration : contents.declarations) {
      if (const AstCall* call = initialiser(contents, declaration))
        initialisers[call] = declaration.array->type + " ";
      else if (declare(declaration))
        allocated.push_back(declaration.name);
      scope_.push_back({passed(declaration), declaration.array});
    }
    std::vector<AstRow> rows;
    for (AstNode& node : contents.nodes) {
      const int first = static_cast<int>(listing_.lines.size());
      if (const auto* call = std::get_if<AstCall>(&node.head))
        rows.push_back(statement(*call, initialisers[call]));
      else if (std::holds_alternative<AstLoop>(node.head))
        rows.push_back(loop(node));
      else
        rows.push_back(branch(node, ""));
      rows.back().firstLine = first;
      rows.back().lastLine = static_cast<int>(listing_.lines.size()) - 1;
    }
    for (const std::string& name : allocated)
      line(fmt::format("free({});", name));
    scope_.resize(outer);
    return rows;
  }

  /// A temporary as a function would take it.
  Variable passed(const Declaration& declaration) {
    const Array& array = *declaration.array;
    if (array.rank() == 0)
      return {declaration.name, Variable::Kind::Value, array.type + " $"};
    std::string declarator = array.type + (array.rank() == 1 ? " *$" : " (*$)");
    for (const std::optional<isl::pw_aff>& extent : array.extents | std::views::drop(1))
      declarator += fmt::format("[{}]", parameters_.value(*extent));
    return {declaration.name, Variable::Kind::Memory, declarator};
  }

  /// The statement that first touches a scalar, if it can double as its declaration.
  const AstCall* initialiser(AstBlock& contents, const Declaration& declaration) {
    const auto touches = [&](const AstCall& call) {
      return call.statement ? std::ranges::count(call.statement->accesses, declaration.array->name,
                                                 &Access::array)
                            : 0;
    };
    const std::vector<AstCall*> calls = collect<AstCall>(contents);
    const AstCall* first =
        *std::ranges::find_if(calls, [&](const AstCall* call) { return touches(*call) != 0; });
    const bool direct = std::ranges::any_of(contents.nodes, [&](const AstNode& node) {
      return std::get_if<AstCall>(&node.head) == first;
    });
    if (!direct || touches(*first) != 1 ||
        std::ranges::count_if(first->statement->accesses, &Access::writes) != 1)
      return nullptr;
    const StatementText text = textOf(*first);
    const std::vector<Token> tokens = tokenize(text.code);
    return text.constants.empty() && tokens.size() > 2 && tokens[0].text == declaration.name &&
                   tokens[1].text == "="
               ? first
               : nullptr;
  }

  /// Tells whether the storage is on the heap.
  bool declare(const Declaration& declaration) {
    constexpr double mostOnStack = 32768;
    constexpr double leastAligned = 256;
    const Array& array = *declaration.array;
    std::vector<std::string> extents;
    double elements = 1;
    for (const std::optional<isl::pw_aff>& extent : array.extents) {
      if (!extent)
        throw Error(
            fmt::format("the size of {} is not known, so it cannot be declared", array.label));
      extents.push_back(fmt::format("[{}]", parameters_.value(*extent)));
      const isl::val most = extent->max_val();
      elements *= most.is_int() ? static_cast<double>(most.num_si()) : mostOnStack + 1;
    }
    if (elements <= mostOnStack || array.localDepth > 0) {
      // A vector that straddles two cache lines takes twice as long to load.
      const bool aligned = array.localDepth == 0 && elements >= leastAligned;
      line(fmt::format("{} {}{}{};", array.type, declaration.name, fmt::join(extents, ""),
                       aligned ? " __attribute__((aligned(64)))" : ""));
      return false;
    }
    preamble_.insert("#include <stdlib.h>");
    const std::string pointer = extents.size() == 1
                                    ? "*restrict " + declaration.name
                                    : fmt::format("(*restrict {}){}", declaration.name,
                                                  fmt::join(extents | std::views::drop(1), ""));
    line(fmt::format("{} {} = malloc(sizeof({}{}));", array.type, pointer, array.type,
                     fmt::join(extents, "")));
    line(fmt::format("if (!{})", declaration.name));
    line(options_.indent + "abort();");
    return true;
  }

  StatementText textOf(const AstCall& call) {
    return statementText(*state_.program, call, options_.keepMacros, printer_);
  }

  AstRow statement(const AstCall& call, const std::string& type) {
    const StatementText text = textOf(call);
    const std::string name = call.statement ? call.statement->name : call.name;
    if (!text.constants.empty()) {
      line("{", name);
      ++depth_;
    }
    for (const std::string& constant : text.constants)
      line(constant, name);
    pragma(call.pragma);
    const std::vector<std::string> lines = linesOf(type + text.code, options_.indent);
    for (const std::string& part : lines)
      line(part, name);
    if (!text.constants.empty()) {
      --depth_;
      line("}", name);
    }
    return {.text = lines.front() + (lines.size() > 1 ? " …" : ""), .statement = name};
  }

  /// Whether the block is one C statement that no `else` could be mistaken for a part of.
  bool standsAlone(const AstBlock& contents, bool inBranch) {
    if (!contents.declarations.empty() || contents.nodes.size() != 1)
      return false;
    const AstNode& node = contents.nodes.front();
    if (const auto* call = std::get_if<AstCall>(&node.head)) {
      const std::string code = textOf(*call).code;
      return call->pragma.empty() && std::ranges::count(code, ';') == 1 &&
             !(inBranch && code.starts_with("if"));
    }
    if (const auto* inner = std::get_if<AstLoop>(&node.head))
      return inner->pragma.empty() && inner->accumulators.empty() &&
             standsAlone(node.body, inBranch);
    return !inBranch && node.otherwise.nodes.empty() && standsAlone(node.body, true);
  }

  std::vector<AstRow> indented(AstBlock& contents) {
    ++depth_;
    std::vector<AstRow> rows = block(contents);
    --depth_;
    return rows;
  }

  std::string header(const AstLoop& loop) {
    const bool inLong = !loop.source;
    const std::string& name = loop.variable;
    std::string condition;
    if (loop.last) {
      // `i < n` reads better than `i <= n - 1`, and `j <= i` better than `j < i + 1`.
      const Expr& last = *loop.last;
      const bool inclusive = loop.step < 0 || last.op == Expr::Op::Name ||
                             (last.op == Expr::Op::Sum && !last.isNumber() && last.constant == 0) ||
                             last.op == Expr::Op::FloorDiv || last.op == Expr::Op::Div;
      const Expr bound = inclusive ? last : last + Expr::number(1);
      condition = fmt::format("{} {} {}", name,
                              loop.step < 0 ? ">="
                              : inclusive   ? "<="
                                            : "<",
                              bound.op == Expr::Op::Select ? printer_.operand(bound)
                                                           : printer_.print(bound, inLong));
    } else {
      condition = printer_.print(loop.condition, inLong);
    }
    const char sign = loop.step < 0 ? '-' : '+';
    const std::string step = std::abs(loop.step) == 1
                                 ? name + sign + sign
                                 : fmt::format("{} {}= {}", name, sign, std::abs(loop.step));
    return fmt::format("for ({} {} = {}; {}; {})", loop.type, name,
                       printer_.print(loop.first, inLong), condition, step);
  }

  void unrolling(const AstLoop& loop) {
    if (loop.unrolled > 1)
      line(fmt::format("#pragma GCC unroll {}", loop.unrolled));
  }

  void copy(const std::vector<AstLoop>& over, const std::string& to, const std::string& from) {
    for (const AstLoop& loop : over) {
      unrolling(loop);
      line(header(loop));
      ++depth_;
    }
    line(fmt::format("{} = {};", to, from));
    depth_ -= static_cast<int>(over.size());
  }

  AstRow loop(AstNode& node) {
    const auto& head = std::get<AstLoop>(node.head);
    if (!head.accumulators.empty()) {
      const auto printed = [&](const Expr& condition) { return printer_.print(condition); };
      line(head.runsIf.empty()
               ? "{"
               : fmt::format("if ({}) {{", fmt::join(head.runsIf | std::views::reverse |
                                                         std::views::transform(printed),
                                                     " && ")));
      ++depth_;
    }
    for (const AstLoop::Accumulator& total : head.accumulators) {
      if (!total.over.empty())
        line(fmt::format("{} {};", total.type, total.declarator));
      copy(total.over, total.over.empty() ? total.type + " " + total.name : total.name,
           total.element);
    }
    pragma(head.pragma);
    unrolling(head);
    AstRow row{.text = header(head), .loop = head.origin ? toString(*head.origin) : ""};
    const bool braces = !standsAlone(node.body, false);
    line(row.text + (braces ? " {" : ""), {}, row.loop);
    const int first = static_cast<int>(listing_.lines.size());
    scope_.push_back({{head.variable, Variable::Kind::Value, head.type + " $"}});
    row.children = indented(node.body);
    if (const auto body = separableBody(*state_.program, node, scope_, listing_, first))
      listing_.bodies.push_back(*body);
    scope_.pop_back();
    if (braces)
      line("}");
    for (const AstLoop::Accumulator& total : head.accumulators)
      copy(total.over, total.element, total.name);
    if (!head.accumulators.empty()) {
      --depth_;
      line("}");
    }
    return row;
  }

  AstRow branch(AstNode& node, const std::string& lead) {
    AstRow row{.text = fmt::format("if ({})", printer_.print(std::get<Expr>(node.head)))};
    std::vector<AstNode>& others = node.otherwise.nodes;
    const bool braces = !lead.empty() || !others.empty() || !standsAlone(node.body, true);
    line(lead + row.text + (braces ? " {" : ""));
    row.children = indented(node.body);
    if (others.empty()) {
      if (braces)
        line("}");
      return row;
    }
    const int first = static_cast<int>(listing_.lines.size());
    AstRow otherwise{.text = "else"};
    if (others.size() == 1 && std::holds_alternative<Expr>(others.front().head)) {
      otherwise = branch(others.front(), "} else ");
      otherwise.text.insert(0, "else ");
    } else {
      line("} else {");
      otherwise.children = indented(node.otherwise);
      line("}");
    }
    otherwise.firstLine = first;
    otherwise.lastLine = static_cast<int>(listing_.lines.size()) - 1;
    row.children.push_back(otherwise);
    return row;
  }

  void assign(const FinalValue& last) {
    const isl::set where = last.value.domain().params();
    if (where.is_disjoint(state_.program->context))
      return;
    const std::string condition = parameters_.condition(where);
    if (condition != "1")
      line(fmt::format("if ({})", condition));
    line(fmt::format("{}{} = {};", condition == "1" ? "" : options_.indent, last.variable,
                     parameters_.value(last.value)));
  }

  const State& state_;
  const EmitOptions& options_;
  std::set<std::string> preamble_;
  ExprPrinter printer_{preamble_};
  ParameterPrinter parameters_;
  Listing listing_;
  std::vector<Declared> scope_;
  int depth_ = 0;
};

} // namespace

std::string Listing::text() const {
  std::string all;
  for (const CodeLine& line : lines)
    all += line.text + "\n";
  return all;
}

Listing emitCode(const State& state, const EmitOptions& options) {
  return Writer(state, options).run();
}

} // namespace espalier
