// usage: speed-up FILE STEP...
//
// Applies the steps to the file's deepest loop nest, repairing those that are illegal. Then
// verifies and times the result, and prints it as a C function.

#include <espalier/espalier.h>

#include <iostream>

using namespace espalier::api;

namespace {

void applyOrRepair(Schedule& schedule, const std::string& step) {
  const Verdict verdict = schedule.apply(step);
  if (!verdict.refused())
    return;
  std::cerr << step << ": " << verdict.reason << '\n';
  if (verdict.repairs.empty())
    throw Error("there is no repair");
  for (const std::string& replacement : verdict.repairs.front()) {
    std::cerr << "instead: " << replacement << '\n';
    schedule.apply(replacement);
  }
}

} // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: speed-up FILE STEP...\n";
    return 2;
  }
  try {
    Schedule schedule(argv[1]);
    for (int at = 2; at < argc; ++at)
      applyOrRepair(schedule, argv[at]);

    RunOptions options;
    options.seconds = 0.5;
    const Measurement result = schedule.measure(options);
    if (!result.verified)
      throw Error(result.verification);
    std::cerr << "verified; speed-up " << result.speedup << '\n';
    std::cout << schedule.exportAs("c");
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
