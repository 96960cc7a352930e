#include "harness/audit.h"

#include <sstream>

#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

constexpr const char* kAuditPolicy = R"(
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, users: [harness, "system:apiserver"]}
- {level: Request, resources: [{group: "", resources: [pods/eviction]}]}
- {level: Metadata, verbs: [watch], omitStages: [ResponseComplete]}
- {level: Metadata}
)";

AuditedRequest RequestOf(const Json& event) {
  const std::string subresource = Field(event, "/objectRef/subresource");
  return {.user = Field(event, "/user/username"),
          .verb = Field(event, "/verb"),
          .resource =
              Field(event, "/objectRef/resource") + (subresource.empty() ? "" : "/" + subresource),
          .name_space = Field(event, "/objectRef/namespace"),
          .name = Field(event, "/objectRef/name"),
          .status = Field<int>(event, "/responseStatus/code"),
          .dry_run = Field(event, "/requestURI").find("dryRun=") != std::string::npos ||
                     !Field<Json>(event, "/requestObject/deleteOptions/dryRun").empty(),
          .body = Field<Json>(event, "/requestObject")};
}

}  // namespace

AuditLog::AuditLog() : path_(ScratchFile("audit.log", "")) {}

std::vector<std::string> AuditLog::ApiServerFlags() const {
  return {"--audit-policy-file=" + ScratchFile("audit.yaml", kAuditPolicy),
          "--audit-log-path=" + path_, "--audit-log-mode=blocking", "--audit-log-maxsize=100000"};
}

std::vector<AuditedRequest> AuditLog::Requests() const {
  std::vector<AuditedRequest> requests;
  std::istringstream lines(ReadFile(path_, start_));
  // A last line with no end is still being written.
  for (std::string line; std::getline(lines, line) && !lines.eof();) {
    requests.push_back(RequestOf(Json::parse(line)));
  }
  return requests;
}

std::vector<AuditedRequest> AuditLog::Writes() const {
  std::vector<AuditedRequest> requests = Requests();
  std::erase_if(requests, [](const AuditedRequest& request) {
    return request.verb == "get" || request.verb == "list" || request.verb == "watch";
  });
  return requests;
}

std::vector<std::string> AuditLog::Evicted() const {
  std::vector<std::string> pods;
  for (const AuditedRequest& request : Requests()) {
    if (request.resource == "pods/eviction" && request.status / 100 == 2 && !request.dry_run) {
      pods.push_back(request.name_space + "/" + request.name);
    }
  }
  return pods;
}

void AuditLog::Clear() { start_ += ReadFile(path_, start_).rfind('\n') + 1; }

}  // namespace rebalancer::e2e
