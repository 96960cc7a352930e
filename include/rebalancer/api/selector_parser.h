#pragma once

#include <string>
#include <string_view>

#include "rebalancer/api/selector.h"
#include "rebalancer/base/status.h"

namespace rebalancer::api {

// Reads kubectl's `-l` grammar: "a=b,c!=d,e in (f,g),h notin (i),j,!k,l>1,m<2". Every term becomes
// one of `match_expressions`. Empty text selects everything.
Result<LabelSelector> ParseSelector(std::string_view text);

// In the same grammar; empty for the selector of everything.
std::string FormatSelector(const LabelSelector& selector);

// Checks a selector given as an object, as the API server would: the syntax of keys and values, the
// number of values, and the operators, of which Gt and Lt exist only in the string grammar.
Status Validate(const LabelSelector& selector);

}  // namespace rebalancer::api
