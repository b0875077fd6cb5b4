#include "core/project/probes.h"

#include "core/model/control_forms.h"
#include "core/model/expr_text.h"
#include "core/print/cxx_spelling.h"
#include "core/print/helper_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

/// As in runtime/capturing.c.
enum class Request { Call, Touch, Range, Next, Put, Exit };

/// The build links nothing new, and a program that the build itself runs finds no server.
const char* const helpers = R"(
#ifndef ESPALIER_PROBE
#define ESPALIER_PROBE
extern void *espalier_lookup(void *, const char *) __asm__("dlsym");
static long espalier_probe(int espalier_request, long espalier_a, long espalier_b,
                           const volatile void *espalier_p) {
  typedef long espalier_server(int, long, long, const volatile void *);
  static espalier_server *espalier_serve;
  if (!espalier_serve)
    espalier_serve = (espalier_server *)espalier_lookup(0, "espalier_serve_probe");
  return espalier_serve ? espalier_serve(espalier_request, espalier_a, espalier_b, espalier_p) : -1;
}
static void espalier_leave(int *espalier_p) { espalier_probe(5, 0, 0, espalier_p); }
#endif
)";
static_assert(static_cast<int>(Request::Exit) == 5);

std::string ask(Request request, const std::string& first, const std::string& second,
                const std::string& address) {
  return fmt::format("espalier_probe({}, {}, {}, {})", static_cast<int>(request), first, second,
                     address);
}

/// The step of the path that takes the first subscript: `A[$0]` in `A[$0][$1].x`.
const Expr* firstIndexing(const Expr& path) {
  const Expr* found = nullptr;
  forEachNode(path, [&](const Expr& node) {
    if (node.kind == Expr::Kind::Index && subscriptsIn(node[0]) == 0 && subscriptsIn(node[1]) > 0)
      found = &node;
  });
  return found;
}

/// The trace runs in a process that has just one thread.
void dropDirectives(Expr& code) {
  if (form::is(code, form::exclusive) || form::is(code, form::directed))
    code = build::block({code[0]});
  for (Expr& operand : code.operands)
    dropDirectives(operand);
}

class ProbeWriter {
public:
  ProbeWriter(const Probe& probe, std::set<std::string> taken)
      : probe_(probe), region_(probe.input->file.regions.front()) {
    if (region_.source.cxx)
      cxx_.emplace(region_.source, std::move(taken));
    for (const ProbedPlace& place : probe.places)
      if (place.traced)
        slots_.try_emplace(baseOf(*firstIndexing(place.element)), slots_.size());
  }

  std::string statement() {
    std::string text = region_.threading.team ? "#pragma omp master\n" : "";
    text += "{\nlong espalier_at[32];\n";
    int count = 0;
    for (const Parameter& parameter : shapeParameters(region_))
      text += fmt::format("espalier_at[{}] = {};\n", count++, valueOf(parameter.code));
    text += fmt::format("switch ({}) {{\n", ask(Request::Call, std::to_string(probe_.number),
                                                std::to_string(count), "espalier_at"));
    Expr nest = traced(*region_.source.expanded);
    dropDirectives(nest);
    if (!slots_.empty())
      text += fmt::format(
          "case 0: {{\nint espalier_end __attribute__((cleanup(espalier_leave)));\n{}\n}}\n",
          toCStatement(spelt(nest)));
    for (int job = 1; const ProbedPlace& place : probe_.places)
      text += fmt::format("case {}:\n{}", job++, recording(place));
    return text + "}\n}\n";
  }

  /// After `statement`: the functions through which it reaches private fields.
  std::map<std::string, std::string> openers() const {
    return cxx_ ? cxx_->openers() : std::map<std::string, std::string>();
  }

private:
  static std::string baseOf(const Expr& indexing) { return toC(indexing[0].bare()); }

  Expr spelt(const Expr& expr) { return cxx_ ? cxx_->spelt(expr) : expr; }
  std::string textOf(const Expr& expr) { return toC(spelt(expr)); }

  /// The source may read a parameter only where the pointers that lead to it are not null.
  std::string valueOf(const Expr& code) {
    std::string tests;
    if (rootOf(code) != nullptr)
      for (const Expr& pointer : pointersOn(code))
        tests += fmt::format("!({}) ? 0 : ", textOf(pointer));
    return fmt::format("{}(long)({})", tests, textOf(code));
  }

  /// The code with a call around each first subscript of a traced array, which notes its value.
  Expr traced(const Expr& code) const {
    return rewritten(code, [&](const Expr& node) -> std::optional<Expr> {
      const auto slot = node.kind == Expr::Kind::Index ? slots_.find(baseOf(node)) : slots_.end();
      if (slot == slots_.end())
        return {};
      Expr copy = node;
      copy.operands[1] = build::call("espalier_probe",
                                     {build::integer(static_cast<int>(Request::Touch)),
                                      build::integer(static_cast<long>(slot->second)),
                                      traced(node[1]), build::integer(0)},
                                     longType());
      return copy;
    });
  }

  std::string recording(const ProbedPlace& place) {
    std::string text;
    if (place.traced) {
      const Expr& indexing = *firstIndexing(place.element);
      std::vector<Expr> corner(place.rank, build::integer(0));
      for (const int row : {0, 1}) {
        corner.front() = build::integer(row);
        text += fmt::format("espalier_at[{}] = {};\n", row,
                            textOf(withSubscripts(indexing[1], corner)));
      }
      text += ask(Request::Range, std::to_string(slots_.at(baseOf(indexing))), "0", "espalier_at") +
              ";\n";
    }
    std::vector<Expr> subscripts;
    for (int dimension = 0; dimension < place.rank; ++dimension)
      subscripts.push_back(build::literal(fmt::format("espalier_at[{}]", dimension), longType()));
    const Expr element = withSubscripts(place.element, subscripts);
    // A scalar may have no address: it may be in a register, or be the result of an accessor.
    const Type type = element.type.unqualified();
    const std::string put =
        place.rank > 0
            ? ask(Request::Put, "0", "0", textOf(build::unary(Operator::AddressOf, element)))
            : fmt::format("{} = {}; {}",
                          cxx_ ? cxx_->declaration(type, "espalier_value")
                               : declarationOf(type, "espalier_value"),
                          textOf(element), ask(Request::Put, "0", "0", "&espalier_value"));
    return text + fmt::format("for (;;) {{ {}; {{ {}; }} }}\n",
                              ask(Request::Next, "0", "0", "espalier_at"), put);
  }

  const Probe& probe_;
  const RegionDescription& region_;
  std::optional<CxxSpelling> cxx_;
  std::map<std::string, std::size_t> slots_; ///< By the pointer that is subscripted.
};

} // namespace

std::vector<Parameter> shapeParameters(const RegionDescription& region) {
  std::vector<Parameter> parameters = region.parameters;
  std::erase_if(parameters, [](const Parameter& one) { return !one.factors.empty(); });
  return parameters;
}

std::vector<ProbedPlace> probedPlaces(const Program& program, bool tracing) {
  // A second run of a call with unknown effects could write to the user's files.
  tracing = tracing && std::ranges::all_of(program.statements, [](const Statement& statement) {
              return statement.unknownCalls.empty();
            });
  std::set<std::string> overlapping;
  for (const auto& [first, second] : program.possibleOverlaps())
    overlapping.insert({first->name, second->name});
  std::vector<ProbedPlace> places;
  for (const Place& place : placesOf(program, {})) {
    if (!place.parameter.empty() || !place.element.type.isNumber() ||
        (place.array.empty() && place.role != Place::Role::Input))
      continue;
    ProbedPlace probed{place, place.array.empty()};
    bool byData = false;
    for (const Statement& statement : program.statements)
      for (const Access& access : statement.accesses)
        if (access.array == place.array) {
          probed.read = probed.read || !access.writes();
          byData = byData || (place.rank > 0 && (!access.exact || !statement.bounds.empty()));
        }
    if (byData) {
      const auto& extents = program.array(place.array).extents;
      probed.traced = tracing && firstIndexing(place.element) != nullptr;
      if (std::any_of(extents.begin() + (probed.traced ? 1 : 0), extents.end(), std::logical_not()))
        continue;
    }
    // Only an array that the driver reaches through one pointer can be moved onto another.
    probed.mayOverlap = place.rank > 0 && overlapping.contains(place.array) &&
                        !place.pointers.empty() && subscriptsIn(place.pointers.back()) == 0;
    if (probed.read || place.rank > 0)
      places.push_back(probed);
  }
  // Integers decide which elements are touched, so they matter most.
  std::ranges::sort(places, {}, [](const Place& place) {
    return std::pair(place.element.type.isFloating(), place.label);
  });
  return places;
}

std::string withProbes(const std::vector<Probe>& probes) {
  std::map<int, std::string> insertions;
  std::set<std::string> opened;
  for (const Probe& probe : probes) {
    const SourceLayout& layout = probe.input->file.regions.front().source.layout;
    ProbeWriter writer(probe, opened);
    insertions[layout.span.begin] += (layout.inBlock ? "\n" : "{\n") + writer.statement();
    insertions[layout.span.end].insert(0, layout.inBlock ? "" : "\n}\n");
    for (const auto& [name, pointer] : writer.openers()) {
      insertions[layout.functionsAt] += fmt::format("\n{}({}, {})\n", memberOpener, name, pointer);
      opened.insert({name, memberOpener});
    }
  }
  const RegionSource& first = probes.front().input->file.regions.front().source;
  insertions[first.layout.helpersAt].insert(
      0, helpers + helperDefinitions(opened, {first.reserved.begin(), first.reserved.end()}));
  std::string text = probes.front().input->text;
  for (auto next = insertions.rbegin(); next != insertions.rend(); ++next)
    text.insert(next->first, next->second);
  return text;
}

} // namespace espalier
