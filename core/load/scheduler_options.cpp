#include "core/load/scheduler_options.h"

#include "core/model/error.h"
#include "core/model/isl_context.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <isl/options.h>

#include <map>
#include <ranges>

namespace espalier {
namespace {

struct Setting {
  int (*get)(isl_ctx*);
  isl_stat (*set)(isl_ctx*, int);
  int value = 0;
};

#define ESPALIER_SETTING(name)                                                                     \
  {                                                                                                \
    #name, {                                                                                       \
      isl_options_get_schedule_##name, isl_options_set_schedule_##name                             \
    }                                                                                              \
  }

Setting settingFor(const std::string& option) {
  static const std::map<QString, Setting> settings = {ESPALIER_SETTING(algorithm),
                                                      ESPALIER_SETTING(max_coefficient),
                                                      ESPALIER_SETTING(max_constant_term),
                                                      ESPALIER_SETTING(maximize_band_depth),
                                                      ESPALIER_SETTING(maximize_coincidence),
                                                      ESPALIER_SETTING(outer_coincidence),
                                                      ESPALIER_SETTING(split_scaled),
                                                      ESPALIER_SETTING(treat_coalescing),
                                                      ESPALIER_SETTING(separate_components),
                                                      ESPALIER_SETTING(serialize_sccs),
                                                      ESPALIER_SETTING(whole_component),
                                                      ESPALIER_SETTING(carry_self_first)};
  static const QRegularExpression form(
      R"(^--(no-)?schedule-([a-z-]+)(?:=(-?\d{1,9}|isl|feautrier))?$)");
  const auto match = form.match(QString::fromStdString(option));
  const auto found = settings.find(match.captured(2).replace('-', '_'));
  const QString value = match.captured(3);
  const bool named = value == "isl" || value == "feautrier";
  if (found == settings.end() || named != (found->first == "algorithm"))
    throw Error(fmt::format("{} is not an option of isl's scheduler", option));
  Setting setting = found->second;
  if (named)
    setting.value = value == "isl" ? ISL_SCHEDULE_ALGORITHM_ISL : ISL_SCHEDULE_ALGORITHM_FEAUTRIER;
  else
    setting.value = value.isEmpty() ? match.captured(1).isEmpty() : value.toInt();
  return setting;
}

} // namespace

SchedulerOptions::SchedulerOptions(const std::vector<std::string>& options) {
  std::vector<Setting> settings;
  for (const std::string& option : options)
    settings.push_back(settingFor(option));
  isl_ctx* context = islContext().get();
  for (const Setting& setting : settings) {
    restore_.emplace_back([=, old = setting.get(context)] { setting.set(context, old); });
    setting.set(context, setting.value);
  }
}

SchedulerOptions::~SchedulerOptions() {
  for (const auto& restore : std::views::reverse(restore_))
    restore();
}

} // namespace espalier
