#pragma once

#include <concepts>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "rebalancer/api/emitter.h"
#include "rebalancer/report/report.h"

namespace rebalancer::report {

// Streams one object as JSON or YAML, so that a report is described once for both.
class Tree {
 public:
  Tree(Format format, std::ostream& out);
  Status Finish();

  void Value(std::string_view text) { emitter_->String(text.empty() ? "" : text); }
  void Value(const char* text) { emitter_->String(text); }
  void Value(const planner::Name& name) { Value(*name); }
  void Value(bool flag) { emitter_->Literal(flag ? "true" : "false"); }
  void Value(double number);
  void Value(std::integral auto number) { emitter_->Literal(std::to_string(number)); }
  void Value(std::nullopt_t) { emitter_->Literal("null"); }

  void Field(std::string_view key, const auto& value) {
    Value(key);
    Value(value);
  }

  // `fields` writes the members.
  void Object(std::string_view key, const auto& fields) {
    Value(key);
    emitter_->OpenMap();
    fields();
    emitter_->CloseMap();
  }

  void Values(std::string_view key, const auto& values) {
    Value(key);
    emitter_->OpenList();
    for (const auto& value : values) Value(value);
    emitter_->CloseList();
  }

  // One object for each item, whose members `fields` writes.
  void Objects(std::string_view key, auto&& items, const auto& fields) {
    Value(key);
    emitter_->OpenList();
    for (const auto& item : items) {
      emitter_->OpenMap();
      fields(item);
      emitter_->CloseMap();
    }
    emitter_->CloseList();
  }

 private:
  std::unique_ptr<api::Emitter> emitter_;
};

}  // namespace rebalancer::report
