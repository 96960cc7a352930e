#include "rebalancer/document/document.h"

#include <fmt/format.h>

#include "rebalancer/base/file.h"
#include "tree.h"

namespace rebalancer::document {
namespace {

constexpr size_t kMaxListedDiagnostics = 100;

Result<std::shared_ptr<Source>> Adopt(Parsed parsed, Source source) {
  const auto located = [&](const Diagnostic& diagnostic) {
    return fmt::format("{}:{}: {}", source.name, diagnostic.line, diagnostic.text);
  };
  if (parsed.error) return absl::InvalidArgumentError(located(*parsed.error));
  for (const Diagnostic& warning : parsed.warnings) {
    source.warnings.insert({warning.line, located(warning)});
  }
  source.roots = std::move(parsed.roots);
  std::erase_if(source.roots, [](const Node& root) { return root.type == Type::kAbsent; });
  return std::make_shared<Source>(std::move(source));
}

Value RootValue(const std::shared_ptr<Source>& source, const Node* node) {
  return Value(std::make_shared<Place>(Place{.source = source, .node = node}));
}

std::vector<std::string> ListDiagnostics(const std::set<Diagnostic>& diagnostics) {
  std::vector<std::string> lines;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (lines.size() == kMaxListedDiagnostics) {
      lines.push_back(fmt::format("and {} more", diagnostics.size() - lines.size()));
      break;
    }
    lines.push_back(diagnostic.text);
  }
  return lines;
}

}  // namespace

Result<Document> Document::Load(const std::string& path, Secrecy secrecy) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxFileBytes));
  return Parse(text, path, secrecy);
}

Result<Document> Document::Parse(std::string_view text, std::string name, Secrecy secrecy) {
  if (text.size() > kMaxFileBytes) {
    return absl::InvalidArgumentError(
        fmt::format("{}: larger than the limit of {} MiB", name, kMaxFileBytes >> 20));
  }
  ASSIGN_OR_RETURN(auto source, Adopt(ParseJsonOrYaml(text, secrecy),
                                      {.name = std::move(name), .secrecy = secrecy}));
  return Document(std::move(source));
}

Result<Document> Document::ParseReply(std::string_view json, std::string name, Secrecy secrecy) {
  ASSIGN_OR_RETURN(auto source, Adopt(ParseJson(json, secrecy), {.name = std::move(name),
                                                                 .secrecy = secrecy,
                                                                 .use = Source::Use::kReply}));
  return Document(std::move(source));
}

Value Document::Root() const {
  return RootValue(source_, source_->roots.empty() ? nullptr : source_->roots.data());
}

std::vector<Value> Document::Roots() const {
  std::vector<Value> roots;
  roots.reserve(source_->roots.size());
  for (const Node& root : source_->roots) roots.push_back(RootValue(source_, &root));
  return roots;
}

Status Document::status() const {
  if (source_->errors.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{}", fmt::join(ListDiagnostics(source_->errors), "\n")));
}

std::vector<std::string> Document::Warnings() const { return ListDiagnostics(source_->warnings); }

void Document::RecordInto(Schema& schema) const { source_->schema = &schema; }

Schema Describe(const std::function<void(const Value&)>& parser) {
  Schema schema;
  const auto source =
      std::make_shared<Source>(Source{.use = Source::Use::kStandIn, .schema = &schema});
  parser(RootValue(source, nullptr));
  source->schema = nullptr;
  return schema;
}

}  // namespace rebalancer::document
