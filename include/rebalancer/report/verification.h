#pragma once

#include <iosfwd>

#include "rebalancer/controller/verify.h"
#include "rebalancer/report/report.h"

namespace rebalancer::report {

// Not as HTML.
Status WriteVerification(const controller::Verification& verification, const Style& style,
                         std::ostream& out);

}  // namespace rebalancer::report
