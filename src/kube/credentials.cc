#include "rebalancer/kube/credentials.h"

#include <absl/strings/escaping.h>

#include "exec_plugin.h"

namespace rebalancer::kube {
namespace {

constexpr std::chrono::seconds kRereadFilesAfter{60};

Result<ExecCredential> FetchCredential(const Access& access, const Cancellation& cancellation) {
  if (access.exec) return RunExecPlugin(*access.exec, cancellation);
  ExecCredential credential{.expiry = Now() + kRereadFilesAfter};
  ASSIGN_OR_RETURN(credential.token, access.token.Read());
  ASSIGN_OR_RETURN(credential.certificate_pem, access.certificate.Read());
  ASSIGN_OR_RETURN(credential.key_pem, access.key.Read());
  return credential;
}

NameValues IdentityHeaders(const Access& access, const std::string& token) {
  NameValues headers;
  if (!token.empty()) {
    headers.emplace_back("Authorization", "Bearer " + token);
  } else if (!access.basic_auth.empty()) {
    headers.emplace_back("Authorization", "Basic " + absl::Base64Escape(access.basic_auth));
  }
  const Impersonation& as = access.impersonation;
  if (!as.user.empty()) headers.emplace_back("Impersonate-User", as.user);
  if (!as.uid.empty()) headers.emplace_back("Impersonate-Uid", as.uid);
  for (const std::string& group : as.groups) headers.emplace_back("Impersonate-Group", group);
  for (const auto& [key, value] : as.extra) {
    headers.emplace_back("Impersonate-Extra-" + EscapeUrlPart(key), value);
  }
  return headers;
}

}  // namespace

Result<std::shared_ptr<Credentials>> Credentials::Load(const AccessOptions& options) {
  ASSIGN_OR_RETURN(Access access, FindAccess(options));
  return std::make_shared<Credentials>(std::move(access));
}

Result<Identity> Credentials::Current(const Cancellation& cancellation) {
  // Another thread's plugin may be waiting for a person; that must not delay our cancellation.
  std::unique_lock lock(mutex_, std::try_to_lock);
  while (!lock.owns_lock() && !lock.try_lock()) {
    if (!cancellation.SleepFor(Duration(2))) return absl::CancelledError("cancelled");
  }
  if (!identity_ || Now() >= fresh_until_) {
    ASSIGN_OR_RETURN(const ExecCredential credential, FetchCredential(access_, cancellation));
    identity_ = {IdentityHeaders(access_, credential.token), credential.certificate_pem,
                 credential.key_pem};
    fresh_until_ = credential.expiry.value_or(Time::max());
  }
  return *identity_;
}

void Credentials::Reject(const Identity& refused) {
  const std::lock_guard lock(mutex_);
  if (identity_ == refused) identity_.reset();
}

}  // namespace rebalancer::kube
