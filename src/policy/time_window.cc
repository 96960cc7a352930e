#include <algorithm>

#include <absl/time/civil_time.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include "readers.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::policy {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

constexpr size_t kDaysInWeek = 7;

minutes ReadTimeOfDay(const Value& value) {
  const std::optional<std::string> text = value.ScalarText();
  if (!text || *text == "24:00") return minutes(0);
  absl::Time time;
  if (!absl::ParseTime("%H:%M", *text, &time, nullptr) || time == absl::InfiniteFuture() ||
      time == absl::InfinitePast()) {
    value.Error(
        fmt::format("expected a time of day such as \"22:30\", found {}", document::Quote(*text)));
  }
  return absl::ToChronoMinutes(time - absl::UnixEpoch());
}

std::bitset<kDaysInWeek> ReadDays(const Value& list) {
  static const Names kDays = {"Mon",      "Tue",    "Wed",      "Thu",     "Fri",
                              "Sat",      "Sun",    "Monday",   "Tuesday", "Wednesday",
                              "Thursday", "Friday", "Saturday", "Sunday"};
  std::bitset<kDaysInWeek> days;
  const std::vector<Value> items = list.Items();
  if (items.empty() && list.type() == Type::kList)
    list.Error("name a day, or leave it out for every day");
  for (const Value& item : items) {
    if (const auto index = item.Required().OneOf(kDays)) days.set(*index % kDaysInWeek);
  }
  return days;
}

bool WindowContains(const TimeWindow& window, Time time) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(window.time_zone, &zone)) return false;
  const absl::CivilMinute local =
      absl::ToCivilMinute(absl::FromUnixSeconds(time.time_since_epoch().count()), zone);
  const minutes clock = hours(local.hour()) + minutes(local.minute());
  const auto today = static_cast<size_t>(absl::GetWeekday(local));
  const bool started_today = window.days[today] && clock >= window.start;
  if (window.start < window.end) return started_today && clock < window.end;
  return started_today ||
         (window.days[(today + kDaysInWeek - 1) % kDaysInWeek] && clock < window.end);
}

}  // namespace

TimeWindow ReadTimeWindow(const Value& value) {
  value.Required();
  TimeWindow window = {.start = ReadTimeOfDay(value["start"]), .end = ReadTimeOfDay(value["end"])};
  if (value["start"].IsPresent() != value["end"].IsPresent()) {
    value.Error("give both start and end, or neither for whole days");
  }
  if (value["days"].IsPresent()) window.days = ReadDays(value["days"]);
  window.time_zone = value["timeZone"].String().value_or(window.time_zone);
  if (absl::TimeZone zone; !absl::LoadTimeZone(window.time_zone, &zone)) {
    value["timeZone"].Error(
        fmt::format("unknown time zone {}; expected a name such as Europe/Berlin",
                    document::Quote(window.time_zone)));
  }
  return window;
}

bool IsInside(const std::vector<TimeWindow>& windows, Time time) {
  return windows.empty() || std::ranges::any_of(windows, [&](const TimeWindow& window) {
           return WindowContains(window, time);
         });
}

}  // namespace rebalancer::policy
