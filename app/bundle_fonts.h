#pragma once

namespace espalier::app {

/// In the bundle, makes Qt find its fonts beside those of the system, which may have none. Call it
/// before any other thread starts.
void useBundledFonts();

} // namespace espalier::app
