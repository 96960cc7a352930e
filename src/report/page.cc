#include <ostream>
#include <sstream>

#include <absl/strings/str_replace.h>

#include "formats.h"

namespace rebalancer::report {
namespace {

constexpr std::string_view kPage =
#include "page.html.inc"
    ;
constexpr std::string_view kDataMark = "{{data}}";

void DescribeLoads(std::string_view key, const analysis::Balance& balance, Tree& tree) {
  tree.Objects(key, balance.node_loads, [&](const analysis::NodeBalance& node) {
    tree.Field("name", node.name);
    tree.Field("zone", balance.zones[node.zone]);
    tree.Field("open", node.open);
    tree.Field("pods", node.pods);
    tree.Field("cpu", node.cpu);
    tree.Field("memory", node.memory);
  });
}

}  // namespace

Status WritePage(const Digest& digest, std::ostream& out) {
  std::ostringstream json;
  Tree tree(Format::kJson, json);
  DescribePlan(digest, tree);
  DescribeLoads("nodesBefore", digest.cycle.before, tree);
  DescribeLoads("nodesAfter", digest.cycle.after, tree);
  RETURN_IF_ERROR(tree.Finish());
  const size_t mark = kPage.find(kDataMark);
  // Without a '<', no text can end the script element that holds it.
  out << kPage.substr(0, mark) << absl::StrReplaceAll(std::move(json).str(), {{"<", "\\u003c"}})
      << kPage.substr(mark + kDataMark.size());
  return absl::OkStatus();
}

}  // namespace rebalancer::report
