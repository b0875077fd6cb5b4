#pragma once

// What the commands print about a session.

#include "app/messages.h"
#include "app/session.h"

#include <nlohmann/json.hpp>

namespace espalier::app {

/// The object that `show --json` prints, and to which other commands add.
nlohmann::ordered_json reportJson(Session& session);

/// The generated code; if that takes too long, nothing, and a message on standard error.
std::string codeOf(Session& session);

/// "tile i 32 32 is illegal: ...", with the ways out on further lines.
std::string verdictText(const Taken& taken);

/// Tells of each refused step on standard error, forced or not.
void reportRefusals(const Session& session);

/// Reports the refusals, and returns whether one ends the command. If so, `json` prints its object.
bool stopsAtRefusal(Session& session, bool json);

} // namespace espalier::app
