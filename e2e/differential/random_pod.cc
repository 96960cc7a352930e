#include "harness/objects.h"
#include "scenario.h"

namespace rebalancer::e2e {
namespace {

constexpr const char* kRequiredField = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr const char* kPreferredField = "preferredDuringSchedulingIgnoredDuringExecution";

Json Expression(const char* key, const char* op, const std::vector<std::string>& values = {}) {
  return {{"key", key}, {"operator", op}, {"values", values}};
}

Json RandomResources(Dice& dice) {
  Json resources = Json::object();
  if (dice.Percent(80))
    resources["requests"]["cpu"] = dice.OneOf({"0", "10500u", "70m", "250m", "0.4", "1"});
  if (dice.Percent(80))
    resources["requests"]["memory"] = dice.OneOf({"0", "64Mi", "300M", "700Mi", "1.5Gi"});
  if (dice.Percent(8)) resources["requests"]["ephemeral-storage"] = dice.OneOf({"1Gi", "6Gi"});
  if (dice.Percent(8)) resources["limits"][kWidget] = dice.Between(1, 2);
  return resources;
}

Json RandomContainer(Dice& dice, const std::string& name, bool requests, int port_chance) {
  Json container = {{"name", name}, {"image", dice.Among(kImages)}};
  if (requests) container["resources"] = RandomResources(dice);
  if (dice.Percent(port_chance)) {
    container["ports"][0] = {{"containerPort", 80},
                             // A pod may not use one port twice.
                             {"hostPort", name == "second" ? 8081 : 8080},
                             {"protocol", dice.OneOf({"TCP", "TCP", "UDP"})},
                             {"hostIP", dice.OneOf({"", "0.0.0.0", "10.0.0.1", "10.0.0.2"})}};
  }
  return container;
}

void AddContainers(const Draw& draw, Json& spec) {
  Dice& dice = draw.dice;
  const bool requests = dice.Percent(85);
  const bool pod_level = draw.minor >= 34 && dice.Percent(12);
  const bool own_requests = requests && (!pod_level || dice.Percent(50));
  spec["containers"].push_back(RandomContainer(dice, "main", own_requests, 10));
  if (dice.Percent(25))
    spec["containers"].push_back(RandomContainer(dice, "second", own_requests && !pod_level, 10));
  for (int i = dice.Percent(35) ? dice.Between(1, 3) : 0; i > 0; --i) {
    Json init = RandomContainer(dice, "init" + std::to_string(i), own_requests && !pod_level,
                                i == 1 ? 35 : 0);
    if (dice.Percent(50)) init["restartPolicy"] = "Always";
    spec["initContainers"].push_back(init);
  }
  if (pod_level) {
    const int which = dice.Between(0, 2);
    if (which != 0) spec["resources"]["requests"]["cpu"] = dice.OneOf({"1", "1300m"});
    if (which != 1) spec["resources"]["requests"]["memory"] = dice.OneOf({"1.5Gi", "2Gi"});
  }
  if (dice.Percent(12)) spec["runtimeClassName"] = kOverheadClass;
}

Json RandomNodeTerm(const Draw& draw) {
  Dice& dice = draw.dice;
  Json term = Json::object();
  if (dice.Percent(15)) {
    term["matchFields"][0] =
        Expression("metadata.name", dice.OneOf({"In", "NotIn", "NotIn"}), {dice.Among(draw.nodes)});
    return term;
  }
  if (dice.Percent(5)) return term;
  for (int i = dice.OneOf({1, 1, 1, 2}); i > 0; --i) {
    term["matchExpressions"].push_back(dice.OneOf({
        Expression(kZoneKey, "In", {dice.Among(kZones), dice.Among(kZones)}),
        Expression(kZoneKey, "NotIn", {dice.Among(kZones)}),
        Expression(kRackKey, "Exists"),
        Expression("disk", "DoesNotExist"),
        Expression("generation", "Gt", {"2"}),
        Expression("generation", "Lt", {"10"}),
    }));
  }
  return term;
}

void AddNodeRules(const Draw& draw, Json& spec) {
  Dice& dice = draw.dice;
  if (dice.Percent(10)) spec["nodeSelector"]["disk"] = "ssd";
  for (int i = dice.Percent(22) ? dice.Between(1, 2) : 0; i > 0; --i) {
    spec["affinity"]["nodeAffinity"][kRequiredField]["nodeSelectorTerms"].push_back(
        RandomNodeTerm(draw));
  }
  for (int i = dice.Percent(30) ? dice.Between(1, 3) : 0; i > 0; --i) {
    spec["affinity"]["nodeAffinity"][kPreferredField].push_back(
        {{"weight", dice.Between(1, 100)}, {"preference", RandomNodeTerm(draw)}});
  }
  for (int i = dice.Percent(55) ? dice.Between(1, 3) : 0; i > 0; --i) {
    const char* effect = dice.OneOf({"", "", "NoSchedule", "PreferNoSchedule", "NoExecute"});
    spec["tolerations"].push_back(dice.OneOf<Json>({
        {{"key", dice.Among(kTaintKeys)}, {"operator", "Exists"}, {"effect", effect}},
        {{"key", dice.Among(kTaintKeys)}, {"value", dice.OneOf({"x", "y"})}, {"effect", effect}},
        {{"operator", "Exists"}, {"effect", effect}},
        {{"key", "node.kubernetes.io/unschedulable"}, {"operator", "Exists"}},
    }));
  }
}

// Null at times, which matches nothing.
Json RandomPodSelector(Dice& dice) {
  if (dice.Percent(4)) return nullptr;
  if (dice.Percent(6)) return Json::object();
  if (dice.Percent(65)) return SelectorOf(dice.Among(kApps));
  return {{"matchExpressions", Json::array({dice.OneOf({
                                   Expression("app", "In", {dice.Among(kApps), dice.Among(kApps)}),
                                   Expression("app", "NotIn", {dice.Among(kApps)}),
                                   Expression("tier", "Exists"),
                                   Expression("tier", "DoesNotExist"),
                               })})}};
}

Json RandomPodTerm(const Draw& draw, const char* key) {
  Dice& dice = draw.dice;
  Json term = {{"topologyKey", key}, {"labelSelector", RandomPodSelector(dice)}};
  if (dice.Percent(20)) term["namespaces"] = Json::array({dice.Among(kNamespaces), "red"});
  if (dice.Percent(35)) {
    term["namespaceSelector"] = dice.OneOf<Json>({
        Json::object(),
        {{"matchLabels", {{"team", dice.OneOf({"front", "back"})}}}},
        {{"matchExpressions", Json::array({Expression("team", "NotIn", {"front"})})}},
    });
  }
  if (draw.minor >= 31 && !term["labelSelector"].is_null() && dice.Percent(25))
    term[dice.OneOf({"matchLabelKeys", "mismatchLabelKeys"})] = Json::array({"revision"});
  return term;
}

void AddPodAffinity(const Draw& draw, Json& spec) {
  Dice& dice = draw.dice;
  for (const std::string kind : {"podAffinity", "podAntiAffinity"}) {
    // Wide domains attract and narrow ones repel, so that most pods still fit somewhere.
    const char* likely_key = kind == "podAffinity" ? kZoneKey : kHostKey;
    for (int i = dice.Percent(15) ? dice.OneOf({1, 1, 2}) : 0; i > 0; --i) {
      const char* key =
          dice.OneOf({likely_key, likely_key, likely_key, kHostKey, kZoneKey, kRackKey});
      spec["affinity"][kind][kRequiredField].push_back(RandomPodTerm(draw, key));
    }
    for (int i = dice.Percent(22) ? dice.Between(1, 2) : 0; i > 0; --i) {
      const char* key = dice.OneOf({kHostKey, kZoneKey, kRackKey});
      spec["affinity"][kind][kPreferredField].push_back(
          {{"weight", dice.Between(1, 100)}, {"podAffinityTerm", RandomPodTerm(draw, key)}});
    }
  }
}

void AddSpread(Dice& dice, Json& spec) {
  for (const char* key : {kZoneKey, kHostKey, kRackKey}) {
    for (const std::string when : {"DoNotSchedule", "ScheduleAnyway"}) {
      if (!dice.Percent(30)) continue;
      Json rule = {{"topologyKey", key},
                   {"whenUnsatisfiable", when},
                   {"maxSkew", dice.OneOf({1, 1, 2, 3})},
                   {"labelSelector", RandomPodSelector(dice)}};
      // Minima and eligible nodes matter only where many pods are counted.
      if (dice.Percent(40))
        rule["labelSelector"] = {{"matchExpressions", Json::array({Expression("app", "Exists")})}};
      if (when == "DoNotSchedule" && dice.Percent(60)) rule["minDomains"] = dice.Between(3, 6);
      if (dice.Percent(50)) rule["nodeAffinityPolicy"] = dice.OneOf({"Honor", "Ignore", "Ignore"});
      if (dice.Percent(50)) rule["nodeTaintsPolicy"] = dice.OneOf({"Honor", "Honor", "Ignore"});
      if (!rule["labelSelector"].is_null() && dice.Percent(30))
        rule["matchLabelKeys"] = Json::array({"revision", "absent"});
      spec["topologySpreadConstraints"].push_back(rule);
    }
  }
}

}  // namespace

Json RandomPodSpec(const Draw& draw, bool of_daemon_set) {
  Json spec = {{"schedulerName", draw.dice.Among(draw.schedulers)}};
  spec["schedulingGates"][0]["name"] = "example.com/test";
  AddContainers(draw, spec);
  if (of_daemon_set) {
    spec["tolerations"][0]["operator"] = "Exists";
    spec.erase("initContainers");
    for (Json& container : spec["containers"]) container.erase("ports");
    return spec;
  }
  AddNodeRules(draw, spec);
  AddPodAffinity(draw, spec);
  if (draw.dice.Percent(50)) AddSpread(draw.dice, spec);
  return spec;
}

}  // namespace rebalancer::e2e
