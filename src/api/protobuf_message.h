#pragma once

#include <string_view>

#include "field.h"
#include "rebalancer/base/status.h"

namespace rebalancer::api {

// Fills `target`, the struct that `table` describes, from one whole message without an envelope.
Status ReadProtobufMessage(const Field& table, std::string_view bytes, void* target);

// The last length-delimited field with that number; empty if there is none.
Result<std::string_view> FindProtobufBytes(std::string_view message, uint32_t number);

}  // namespace rebalancer::api
