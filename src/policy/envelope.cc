#include "envelope.h"

#include <string>
#include <vector>

#include <fmt/core.h>

#include "readers.h"
#include "rebalancer/document/nearest_name.h"

namespace rebalancer::policy {
namespace {

// For documents that may be none of our business: a value of another type is no mistake.
std::string PeekText(const Value& value) {
  return value.type() == Type::kString ? value.String().value_or("") : "";
}

bool CheckVersion(const Value& version, const Wanted& wanted) {
  const std::optional<std::string> text = version.String();
  if (!text || *text == wanted.api_version) return true;
  version.Error(fmt::format("{} is not supported, only {}. {}", document::Quote(*text),
                            wanted.api_version, wanted.upgrade));
  return false;
}

struct Find {
  Value body;
  Value version;
  bool in_helm_values = false;
};

class Search {
 public:
  explicit Search(const Wanted& wanted) : wanted_(wanted) {}

  void Visit(const Value& object) {
    if (object.type() != Type::kMap) return;
    const std::string kind = PeekText(object["kind"]);
    // Helm values come first, since their `kind` is the workload's.
    if (!wanted_.helm_key.empty() && object[wanted_.helm_key].IsPresent()) {
      Tolerate(object, {"nodeSelector"});  // The chart's own, for its pod.
      finds_.push_back(
          {object[wanted_.helm_key], object[std::string(wanted_.helm_key) + "APIVersion"], true});
    } else if (kind == "ConfigMap") {
      VisitConfigMap(object);
    } else if (kind == "List") {
      for (const Value& item : object["items"].Items()) Visit(item);
    } else if (kind == wanted_.kind || (kind.empty() && LooksWanted(object))) {
      finds_.push_back({object, object["apiVersion"]});
    }
  }

  const std::vector<Find>& finds() const { return finds_; }

 private:
  bool LooksWanted(const Value& object) const {
    const std::string version = PeekText(object["apiVersion"]);
    const std::string_view group = wanted_.api_version.substr(0, wanted_.api_version.find('/'));
    return version.empty() ? object["profiles"].IsPresent() : version.starts_with(group);
  }

  void VisitConfigMap(const Value& config_map) {
    for (const auto& [key, value] : config_map["data"].Entries()) {
      // Other entries need not be YAML at all.
      const bool names_kind = value.String().value_or("").find(wanted_.kind) != std::string::npos;
      if (names_kind || key == wanted_.config_map_key) Visit(value.Embedded());
    }
  }

  const Wanted& wanted_;
  std::vector<Find> finds_;
};

void ReportNoFind(const Value& root, const Wanted& wanted) {
  const std::string kind = root.type() == Type::kMap ? PeekText(root["kind"]) : "";
  if (!root.IsPresent()) {
    root.Error(fmt::format("the file is empty; expected a {}", wanted.kind));
  } else if (kind.empty()) {
    root.Error(fmt::format("expected a {0}, which starts with `apiVersion: {1}` and `kind: {0}`",
                           wanted.kind, wanted.api_version));
  } else {
    root["kind"].Error(fmt::format("found {} but no {}{}", document::Quote(kind), wanted.kind,
                                   Suggestion(kind, {wanted.kind})));
  }
}

}  // namespace

std::optional<Value> Unwrap(const document::Document& document, const Wanted& wanted) {
  Search search(wanted);
  for (const Value& root : document.Roots()) search.Visit(root);
  if (search.finds().empty()) {
    if (document.status().ok()) ReportNoFind(document.Root(), wanted);
    return std::nullopt;
  }
  const Find& find = search.finds().front();
  if (search.finds().size() > 1) {
    search.finds()[1].body.Error(fmt::format("a second {}, after the one at {}; keep one a file",
                                             wanted.kind, find.body.Where()));
  }
  if (!CheckVersion(find.version, wanted) || !CheckKindAndVersion(find.body, wanted)) {
    return std::nullopt;
  }
  if (!find.version.IsPresent() && !find.in_helm_values) {
    find.version.Warn(fmt::format("missing; read as {}", wanted.api_version));
  }
  return find.body;
}

bool CheckKindAndVersion(const Value& body, const Wanted& wanted) {
  body["kind"].OneOf({wanted.kind});
  return CheckVersion(body["apiVersion"], wanted);
}

}  // namespace rebalancer::policy
