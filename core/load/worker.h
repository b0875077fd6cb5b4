#pragma once

#include "core/model/cancel.h"

#include <nlohmann/json_fwd.hpp>

#include <string>

namespace espalier {

/// Has espalier-worker answer `request`, whose "command" names the work; strings may hold any
/// bytes. The worker is the one that ESPALIER_WORKER names, or else stands in programFolder().
/// `path` is the file concerned, for messages. Throws Cancelled, or InputError if the worker
/// refuses, is missing, crashes or takes more than `seconds`.
nlohmann::json askWorker(const nlohmann::json& request, const std::string& path,
                         const Cancel& cancel = {}, double seconds = 120);

} // namespace espalier
