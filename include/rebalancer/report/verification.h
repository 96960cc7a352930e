#pragma once

#include <iosfwd>

#include "rebalancer/analysis/verification.h"
#include "rebalancer/report/report.h"

namespace rebalancer::report {

// Not as HTML.
Status WriteVerification(const analysis::Verification& verification, const Style& style,
                         std::ostream& out);

}  // namespace rebalancer::report
