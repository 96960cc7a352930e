#include "rebalancer/report/tree.h"

#include <fmt/core.h>

namespace rebalancer::report {

Tree::Tree(Format format, std::ostream& out)
    : emitter_(format == Format::kYaml ? api::MakeYamlEmitter(out) : api::MakeJsonEmitter(out)) {
  emitter_->OpenMap();
}

Status Tree::Finish() {
  emitter_->CloseMap();
  return emitter_->Finish();
}

void Tree::Value(double number) {
  // YAML 1.1 would read "1e-05" as a string.
  std::string text = fmt::format("{:.9f}", number);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  emitter_->Literal(text);
}

}  // namespace rebalancer::report
