#include "app/bundle_fonts.h"

#include "core/model/tools.h"

#include <cstdlib>

namespace espalier::app {

void useBundledFonts() {
  if (const std::string settings = bundled("fonts/fonts.conf"); !settings.empty())
    setenv("FONTCONFIG_FILE", settings.c_str(), 0);
}

} // namespace espalier::app
