#include "rebalancer/api/quantity.h"
#include "require.h"

namespace rebalancer::api {
namespace {

void Fuzz(std::string_view text) {
  const std::optional<Quantity> quantity = ParseQuantity(text);
  if (!quantity) return;
  Require(std::abs(quantity->milli) <= Quantity::kMaxMilli);
  Require(ParseQuantity(FormatQuantity(*quantity)) == quantity);
}

}  // namespace
}  // namespace rebalancer::api

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rebalancer::api::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
