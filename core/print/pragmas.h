#pragma once

// The OpenMP directives that go before a loop or a statement.

#include "core/lower/code.h"

namespace espalier {

std::vector<std::string> pragmasOf(const code::For& loop);
std::vector<std::string> pragmasOf(const code::TeamDirective& directive);
std::vector<std::string> pragmasOf(const code::Instance& instance);

} // namespace espalier
