// espalier._native: libespalier's calls. The package's Python half checks their arguments, and
// passes text as bytes.

#include "python/to_python.h"

using namespace espalier;
using namespace espalier::python;

namespace {

using Sizes = std::map<std::string, long>;

// From Python to C++.

template <typename T>
void read(py::handle from, T& value) {
  value = from.cast<T>();
}
void read(py::handle from, api::TreeNode& node);
template <typename T>
void read(py::handle from, std::map<std::string, T>& items) {
  for (const auto& [key, value] : from.cast<py::dict>())
    read(value, items[key.template cast<std::string>()]);
}
template <typename T>
void read(py::handle from, std::vector<T>& items) {
  for (const py::handle item : from)
    read(item, items.emplace_back());
}
template <typename T>
void read(py::handle from, std::optional<T>& value) {
  read(from, value.emplace());
}
template <typename T>
T as(py::handle from) {
  T value{};
  read(from, value);
  return value;
}
/// Leaves the default if the key is missing.
template <typename T>
void take(py::handle options, const char* key, T& value) {
  if (options.contains(key))
    read(options[key], value);
}

void read(py::handle from, api::TreeNode& node) {
  take(from, "type", node.type);
  take(from, "target", node.target);
  take(from, "text", node.text);
  take(from, "isl", node.isl);
  take(from, "statements", node.statements);
  take(from, "can_be_parallel", node.canBeParallel);
  take(from, "tileable", node.tileable);
  take(from, "reduction", node.reduction);
  take(from, "marks", node.marks);
  take(from, "children", node.children);
}

api::LoadOptions loadOptions(py::handle from) {
  api::LoadOptions options;
  take(from, "text", options.text);
  take(from, "flags", options.flags);
  take(from, "via_ir", options.viaIr);
  take(from, "function", options.function);
  take(from, "region", options.region);
  take(from, "time_limit", options.timeLimit);
  take(from, "line", options.line);
  // What a signal's handler raises stays pending until the cancelled call has ended.
  options.interrupted = [] {
    const py::gil_scoped_acquire gil;
    return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  };
  return options;
}

api::RunOptions runOptions(py::handle from) {
  api::RunOptions options;
  take(from, "sizes", options.sizes);
  take(from, "contents", options.contents);
  take(from, "extents", options.extents);
  take(from, "compiler", options.compiler);
  take(from, "flags", options.flags);
  take(from, "threads", options.threads);
  take(from, "seconds", options.seconds);
  take(from, "verify_only", options.verifyOnly);
  take(from, "on", options.launchers);
  take(from, "patience", options.patience);
  return options;
}

// Calls.

/// Does `work` while other Python threads run, and raises what it throws.
void withoutGil(const std::function<void()>& work) {
  const char* type = nullptr;
  std::string message;
  try {
    const py::gil_scoped_release released;
    work();
  } catch (const api::Error& error) {
    type = dynamic_cast<const api::Cancelled*>(&error) ? "Cancelled" : "Error";
    message = error.what();
  }
  // Ctrl+C also ends the worker, and the failure that this causes is of no interest.
  if (PyErr_Occurred() == nullptr && type != nullptr && PyErr_CheckSignals() == 0)
    PyErr_SetObject(py::module_::import("espalier").attr(type).ptr(), toPython(message).ptr());
  if (PyErr_Occurred() != nullptr)
    throw py::error_already_set();
}

template <typename Work>
py::object call(const Work& work) {
  using Result = decltype(work());
  if constexpr (std::is_void_v<Result>) {
    withoutGil(work);
    return py::none();
  } else {
    std::optional<Result> result;
    withoutGil([&] { result.emplace(work()); });
    if constexpr (std::is_same_v<Result, api::Schedule> || std::is_same_v<Result, api::Kernel>)
      return py::cast(std::move(*result));
    else
      return toPython(*result);
  }
}

py::object measure(const api::Schedule& schedule, py::handle given, py::handle progress) {
  api::RunOptions options = runOptions(given);
  if (!progress.is_none())
    options.progress = [progress](const std::string& activity, double fraction) {
      const py::gil_scoped_acquire gil;
      progress(toPython(activity), fraction);
    };
  return call([&] { return schedule.measure(options); });
}

py::object tune(api::Schedule& schedule, py::handle given, py::handle callback) {
  api::TuneOptions options{.run = runOptions(given)};
  take(given, "budget", options.budget);
  take(given, "seed", options.seed);
  take(given, "reassociate", options.reassociate);
  take(given, "size_sets", options.sizeSets);
  if (!callback.is_none())
    options.callback = [callback](const api::TuneProgress& progress) {
      const py::gil_scoped_acquire gil;
      return callback(toPython(progress)).cast<bool>();
    };
  return call([&] { return schedule.tune(options); });
}

/// An array comes as a memoryview, which keeps its memory in place, with the name of its type.
api::Argument argumentOf(py::handle value) {
  if (py::isinstance<py::tuple>(value)) {
    const auto pair = value.cast<py::tuple>();
    const py::buffer_info array = pair[0].cast<py::buffer>().request();
    return api::Buffer{array.ptr, pair[1].cast<std::string>(), array.shape, array.strides,
                       !array.readonly};
  }
  if (PyComplex_Check(value.ptr()))
    return std::complex(PyComplex_RealAsDouble(value.ptr()), PyComplex_ImagAsDouble(value.ptr()));
  if (py::isinstance<py::float_>(value))
    return value.cast<double>();
  return value < py::int_(0) ? api::Argument(value.cast<long>()) : value.cast<unsigned long>();
}

py::object run(const api::Kernel& kernel, py::handle given) {
  std::vector<api::Argument> arguments;
  for (const py::handle value : given)
    arguments.push_back(argumentOf(value));
  return call([&] { return kernel(arguments); });
}

/// The method for a call whose arguments need no conversion of their own.
template <typename Result, typename... Arguments>
auto method(Result (api::Schedule::*member)(Arguments...) const) {
  return [member](const api::Schedule& schedule, Arguments... arguments) {
    return call([&] { return (schedule.*member)(arguments...); });
  };
}

} // namespace

PYBIND11_MODULE(_native, module) {
  using api::Schedule;
  using Text = const std::string&;
  module.attr("version") = api::version();
  module.def("catalog", [] { return toPython(api::catalog()); });
  module.def("draw", [](py::handle from) {
    const auto node = as<api::TreeNode>(from);
    return call([&] { return api::draw(node); });
  });
  module.def("scan", [](Text path, py::handle given) {
    const api::LoadOptions options = loadOptions(given);
    return call([&] { return api::scan(path, options); });
  });
  module.def("load", [](Text path, py::handle given) {
    const api::LoadOptions options = loadOptions(given);
    return call([&] { return Schedule(path, options); });
  });

  py::class_<api::Kernel>(module, "Kernel")
      .def("parameters", [](const api::Kernel& kernel) { return toPython(kernel.parameters()); })
      .def("run", &run);

  py::class_<Schedule>(module, "Schedule")
      .def("copy", method(&Schedule::copy))
      .def("check", method(&Schedule::check))
      .def("region", method(&Schedule::region))
      .def("contents", method(&Schedule::contents))
      .def("verdict", method(&Schedule::verdict))
      .def("tree", method(&Schedule::tree))
      .def("isl_tree", method(&Schedule::islTree))
      .def("model", method(&Schedule::model))
      .def("dependences", method(&Schedule::dependences))
      .def("suggestions", method(&Schedule::suggestions))
      .def("code", method(&Schedule::code))
      .def("export_as", method(&Schedule::exportAs))
      .def("export_to", method(&Schedule::exportTo))
      .def("measure", &measure)
      .def("tune", &tune)
      .def("cancel", [](Schedule& self) { self.cancel(); })
      .def("steps", method(&Schedule::recipe))
      .def("undo", [](Schedule& self) { return call([&] { self.undo(); }); })
      .def("apply", [](Schedule& self, Text step,
                       bool force) { return call([&] { return self.apply(step, force); }); })
      .def("reload",
           [](Schedule& self, py::handle given) {
             std::optional<std::string> text;
             take(given, "text", text);
             return call([&] { self.reload(text); });
           })
      .def("configure",
           [](Schedule& self, py::handle given) {
             const api::RunOptions options = runOptions(given);
             return call([&] { self.configure(options); });
           })
      .def("figure",
           [](const Schedule& self, Text name, py::handle given) {
             const auto sizes = as<Sizes>(given);
             return call([&] { return self.figure(name, sizes); });
           })
      .def("compile", [](const Schedule& self, py::handle given) {
        api::CompileOptions options{.run = runOptions(given)};
        take(given, "force", options.force);
        take(given, "check_indices", options.checkIndices);
        return call([&] { return self.compile(options); });
      });
}
