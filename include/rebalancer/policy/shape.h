#pragma once

#include <map>
#include <string>

#include "rebalancer/document/document.h"

namespace rebalancer::policy {

// Every key that a policy may have, as the parser itself asks for them.
struct Shape {
  document::Schema policy;                            // Down to each plugin's `args`.
  std::map<std::string, document::Schema> arguments;  // By plugin.
};

Shape DescribePolicy();

}  // namespace rebalancer::policy
