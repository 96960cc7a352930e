#pragma once

#include "rebalancer/base/json_writer.h"
#include "rebalancer/document/value.h"

namespace rebalancer::document {

void CopyAsJson(const Value& value, JsonWriter& json);

}  // namespace rebalancer::document
