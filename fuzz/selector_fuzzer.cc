#include "rebalancer/api/selector_parser.h"
#include "require.h"

namespace rebalancer::api {
namespace {

void Fuzz(std::string_view text) {
  const Result<LabelSelector> selector = ParseSelector(text);
  if (!selector.ok()) return;
  const Result<LabelSelector> again = ParseSelector(FormatSelector(*selector));
  Require(again.ok() && *again == *selector);
  Validate(*selector).IgnoreError();
  Matches(*selector, {{"a", "b"}, {"l", "2"}});
}

}  // namespace
}  // namespace rebalancer::api

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rebalancer::api::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
