#pragma once

// libespalier's results as Python objects. A record is made with its fields in the order that its
// class in the package declares.

#include <espalier/espalier.h>
#include <pybind11/pybind11.h>

namespace espalier::python {

namespace py = pybind11;

inline py::object toPython(bool value) {
  return py::bool_(value);
}
inline py::object toPython(int value) {
  return py::int_(value);
}
inline py::object toPython(long value) {
  return py::int_(value);
}
inline py::object toPython(unsigned long value) {
  return py::int_(value);
}
inline py::object toPython(double value) {
  return py::float_(value);
}
inline py::object toPython(std::complex<double> value) {
  return py::reinterpret_steal<py::object>(PyComplex_FromDoubles(value.real(), value.imag()));
}
/// A source need not be UTF-8, and its other bytes must come back as they were.
inline py::object toPython(const std::string& text) {
  return py::reinterpret_steal<py::object>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}
inline py::object toPython(api::Verdict::Kind kind) {
  using Kind = api::Verdict::Kind;
  return py::str(kind == Kind::Legal     ? "legal"
                 : kind == Kind::Illegal ? "illegal"
                 : kind == Kind::Unknown ? "unknown"
                                         : "unchecked");
}
inline py::object toPython(const api::Number& number) {
  return std::visit([](auto value) { return toPython(value); }, number);
}

template <typename Record>
py::object toPython(const Record& record);

template <typename T>
py::object toPython(const std::optional<T>& value) {
  return value ? toPython(*value) : py::none();
}
template <typename T>
py::object toPython(const std::vector<T>& items) {
  py::list list;
  for (const T& item : items)
    list.append(toPython(item));
  return list;
}
template <typename T>
py::object toPython(const std::map<std::string, T>& items) {
  py::dict dict;
  for (const auto& [key, value] : items)
    dict[toPython(key)] = toPython(value);
  return dict;
}

inline py::object construct(const char* type, std::initializer_list<py::object> fields) {
  py::list arguments;
  for (const py::object& field : fields)
    arguments.append(field);
  return py::module_::import("espalier").attr(type)(*arguments);
}

template <typename... Fields>
py::object make(const char* type, const Fields&... fields) {
  return construct(type, {toPython(fields)...});
}

inline py::object recordOf(const api::Instance& it) {
  return make("Instance", it.statement, it.iterators, it.iteration, it.line);
}
inline py::object recordOf(const api::Witness& it) {
  return make("Witness", it.cause, it.kind, it.array, it.element, it.params, it.source, it.sink,
              it.loop);
}
inline py::object recordOf(const api::Verdict& it) {
  return make("Verdict", it.kind, it.reason, it.legalWhen, it.repairs, it.notes, it.witness);
}
inline py::object recordOf(const api::Measurement& it) {
  return make("Measurement", it.verified, it.verification, it.sizes, it.threads, it.machine,
              it.originalSeconds, it.transformedSeconds, it.speedup, it.speedupLow, it.speedupHigh,
              it.gflops, it.notes);
}
inline py::object recordOf(const api::Trial& it) {
  return make("Trial", it.steps, it.at, it.speedup);
}
inline py::object recordOf(const api::TuneProgress& it) {
  return make("TuneProgress", it.activity, it.fraction, it.trials, it.best);
}
inline py::object recordOf(const api::Tuning& it) {
  return make("Tuning", it.recipe, it.measurement, it.trials, it.summary, it.elsewhere);
}
inline py::object recordOf(const api::Region& it) {
  return make("Region", it.function, it.line, it.lastLine, it.loops, it.depth, it.statements,
              it.note);
}
inline py::object recordOf(const api::RejectedLoop& it) {
  return make("RejectedLoop", it.function, it.line, it.cause, it.reason, it.advice);
}
inline py::object recordOf(const api::FileContents& it) {
  return make("FileContents", it.regions, it.rejected);
}
inline py::object recordOf(const api::TreeNode& it) {
  return make("Node", it.type, it.name, it.target, it.path, it.text, it.isl, it.line, it.statements,
              it.canBeParallel, it.tileable, it.reduction, it.marks, it.children);
}
inline py::object recordOf(const api::Statement& it) {
  return make("Statement", it.name, it.iterators, it.text, it.line, it.domain, it.reads, it.writes,
              it.reduction);
}
inline py::object recordOf(const api::Array& it) {
  return make("Array", it.name, it.rank, it.shape, it.note);
}
inline py::object recordOf(const api::Model& it) {
  return make("Model", it.parameters, it.statements, it.arrays, it.assumptions);
}
inline py::object recordOf(const api::Dependence& it) {
  return make("Dependence", it.kind, it.array, it.source, it.sink, it.loops, it.distance,
              it.carriedBy, it.broken, it.relation);
}
inline py::object recordOf(const api::Suggestion& it) {
  return make("Suggestion", it.steps, it.reason, it.gain);
}
inline py::object recordOf(const api::StepArgument& it) {
  return make("StepArgument", it.name, it.kind, it.required, it.repeats, it.choices);
}
inline py::object recordOf(const api::StepInfo& it) {
  return make("StepInfo", it.verb, it.usage, it.group, it.help, it.automatic, it.arguments);
}
inline py::object recordOf(const api::KernelParameter& it) {
  return make("KernelParameter", it.name, it.declaration, it.type, it.rank, it.written, it.checked);
}

template <typename Record>
py::object toPython(const Record& record) {
  return recordOf(record);
}

} // namespace espalier::python
