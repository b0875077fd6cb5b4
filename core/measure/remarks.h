#pragma once

#include "core/measure/machine_code.h"
#include "core/measure/measurement.h"
#include "core/print/listing.h"

namespace espalier {

/// By the shown line that they are about, the reasons that clang's or gcc's messages give for not
/// vectorising. `shownLines` is from shownLinesOf.
std::map<int, std::string> readRefusals(const std::string& messages,
                                        const std::vector<int>& shownLines);

/// One remark for each innermost loop that has instructions, and for each loop that is written in
/// vectors. A compiler makes several versions of a loop. The remark is about the one that took most
/// of `shares`, which has a number for each instruction or is empty, and else about the widest.
std::vector<Remark> vectorRemarks(const Listing& shown, const MachineCode& code,
                                  const std::map<int, std::string>& refusals,
                                  const std::vector<double>& shares = {});

} // namespace espalier
