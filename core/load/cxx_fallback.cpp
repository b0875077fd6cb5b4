#include "core/load/cxx_fallback.h"

#include "core/model/error.h"

#include <QByteArray>
#include <fmt/format.h>

#include <algorithm>

namespace espalier {

bool namesFunction(const Input& input, const std::string& wanted, const std::string& function) {
  if (languageOf(input.path) == SourceLanguage::Fortran)
    return QByteArray::fromStdString(wanted).toLower().toStdString() == function;
  return function == wanted || function.ends_with("::" + wanted) || "::" + function == wanted ||
         (input.frontEnd().hasModule && wanted.ends_with("::" + function));
}

std::shared_ptr<const Input> throughIrIfNeeded(std::shared_ptr<const Input> input,
                                               LoadRequest request,
                                               const std::optional<std::string>& function,
                                               const Cancel& cancel) {
  const auto wantedIn = [&](const Input& read) {
    return [&](const auto& found) {
      return !function || namesFunction(read, *function, found.function);
    };
  };
  const auto refused = std::ranges::find_if(input->file.rejected, wantedIn(*input));
  if (languageOf(input->path) != SourceLanguage::Cxx || input->viaIr ||
      refused == input->file.rejected.end() ||
      std::ranges::any_of(input->file.regions, wantedIn(*input)))
    return input;
  request.viaIr = true;
  try {
    auto lifted = std::make_shared<Input>(*load(request, cancel));
    if (std::ranges::none_of(lifted->file.regions, wantedIn(*lifted)))
      return input;
    lifted->notes.push_back(
        fmt::format("{}:{}: loaded through LLVM IR, which cannot be exported as "
                    "source, since this loop does not load as C++: {}",
                    input->path, refused->line, refused->reason));
    return lifted;
  } catch (const InputError&) {
    // Why the source did not load tells the user more.
    return input;
  }
}

} // namespace espalier
