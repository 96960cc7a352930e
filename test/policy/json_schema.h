#pragma once

#include <string>

namespace rebalancer::policy {

// What policies/schema.json should hold: JSON Schema, draft 4, made from what the parser asks for.
std::string MakeJsonSchema();

}  // namespace rebalancer::policy
