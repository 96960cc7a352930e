#include "harness/process.h"

#include <csignal>
#include <filesystem>
#include <sstream>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/files.h"

namespace rebalancer::e2e {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string Locate(const std::string& program) {
  if (program.find('/') != std::string::npos) {
    if (access(program.c_str(), X_OK) == 0) return program;
    throw std::runtime_error(program + " is not built");
  }
  std::istringstream directories(Variable("PATH") + ":" + Variable("KUBEBUILDER_ASSETS"));
  for (std::string directory; std::getline(directories, directory, ':');) {
    std::string path = std::filesystem::path(directory) / program;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  throw std::runtime_error(program +
                           " is neither on PATH nor in KUBEBUILDER_ASSETS; see docs/testing.md");
}

std::vector<std::string> EnvironmentOf(const Command& command) {
  std::map<std::string, std::string> variables = command.environment;
  for (const char* name : {"PATH", "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    variables.emplace(name, Variable(name));
  }
  variables.emplace("HOME", ScratchPath("home"));
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Json Outcome::json() const {
  Json parsed = Json::parse(out, nullptr, /*allow_exceptions=*/false);
  if (parsed.is_discarded()) {
    throw std::runtime_error(
        fmt::format("the output is not JSON (exit {}):\n{}\n{}", exit_code, out, err));
  }
  return parsed;
}

Process::Process(Command command) : command_(std::move(command)) {
  command_.argv.at(0) = Locate(command_.argv.at(0));
  const std::string name = std::filesystem::path(command_.argv[0]).filename();
  out_path_ = ScratchPath(name + ".out");
  err_path_ = ScratchPath(name + ".err");
  Start();
}

Process::~Process() { Kill(); }

void Process::Start() {
  std::promise<pid_t> forked;
  std::future<pid_t> pid = forked.get_future();
  // The parent-death signal follows the thread that forked, so that thread outlives the child.
  exit_code_ = std::async(std::launch::async, [this, forked = std::move(forked)]() mutable {
    std::vector<std::string> environment = EnvironmentOf(command_);
    const std::vector<char*> argv = NullTerminated(command_.argv);
    const std::vector<char*> envp = NullTerminated(environment);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != parent) _exit(127);
      dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
      dup2(open(out_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDOUT_FILENO);
      dup2(open(err_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600), STDERR_FILENO);
      closefrom(STDERR_FILENO + 1);
      execve(argv[0], argv.data(), envp.data());
      _exit(127);
    }
    forked.set_value(child);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0) return 127;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  });
  pid_ = pid.get();
  if (pid_ < 0) throw std::runtime_error("cannot fork for " + command_.argv[0]);
}

Outcome Process::Wait(Duration patience) {
  if (exit_code_.wait_for(patience) != std::future_status::ready) {
    Kill();
    throw std::runtime_error(
        fmt::format("{} hung:\n{}\n{}", fmt::join(command_.argv, " "), out(), err()));
  }
  return {.exit_code = exit_code_.get(), .out = out(), .err = err()};
}

Outcome Process::Stop() {
  Signal(SIGTERM);
  return Wait();
}

void Process::Kill() {
  Signal(SIGKILL);
  exit_code_.wait();
}

void Process::Restart() {
  Kill();
  Start();
}

void Process::Signal(int signal) const {
  if (pid_ > 0 && running()) kill(pid_, signal);
}

bool Process::running() const { return exit_code_.wait_for(0s) != std::future_status::ready; }

std::string Process::out() const { return ReadFile(out_path_); }

std::string Process::err() const { return ReadFile(err_path_); }

std::string RunTool(std::vector<std::string> argv) {
  const Command command = {.argv = std::move(argv)};
  const Outcome outcome = Process(command).Wait();
  if (outcome.exit_code != 0) {
    throw std::runtime_error(
        fmt::format("{} failed: {}", fmt::join(command.argv, " "), outcome.err));
  }
  return outcome.out;
}

int FreePort() {
  // The socket stays bound but never listens. The kernel then gives the port to nobody else, yet
  // a server that sets SO_REUSEADDR may take it, also after a restart.
  const int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int on = 1;
  if (bind(holder, generic, size) != 0 || getsockname(holder, generic, &size) != 0 ||
      setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0) {
    throw std::runtime_error("no free loopback port");
  }
  return ntohs(address.sin_port);
}

}  // namespace rebalancer::e2e
