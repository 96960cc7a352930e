#pragma once

#include "field.h"
#include "rebalancer/base/status.h"
#include "tape.h"

namespace rebalancer::api {

// Fills `target`, the struct that `table` describes, from the map at `at`. An error gives the line
// and the field's path.
Status BindTape(const Field& table, const Tape& tape, Tape::Index at, void* target);

}  // namespace rebalancer::api
