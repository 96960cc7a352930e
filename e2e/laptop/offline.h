#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "harness/files.h"
#include "harness/product.h"

// The command line on snapshots, with no cluster.
namespace rebalancer::e2e {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string Demo();
// The path of a copy of the demo in which `edit` has changed the list of items.
std::string EditedDemo(const std::function<void(Json& items)>& edit);
// "NS/NAME" of the demo's first pod of that app.
std::string DemoPod(const std::string& app);

// 5,000 nodes in three zones. Each of 300 workloads has its 3 replicas on one node; every second
// one belongs to an operator and is therefore held.
std::string LargeSnapshot();

// The standard output of a call that must succeed.
std::string OutputOf(std::vector<std::string> arguments, const std::string& snapshot = Demo());
Json JsonOf(std::vector<std::string> arguments, const std::string& snapshot = Demo());

// Runs a bash script in which $REBALANCER and $DEMO are set.
Outcome Shell(const std::string& script);

// The entries whose `key` starts with `prefix`.
Json Where(const Json& entries, const std::string& key, const std::string& prefix);

}  // namespace rebalancer::e2e
