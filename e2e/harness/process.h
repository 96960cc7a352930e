#pragma once

#include <future>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "harness/json.h"
#include "harness/wait.h"

namespace rebalancer::e2e {

struct Command {
  // A name without a slash is looked up on PATH, then in KUBEBUILDER_ASSETS.
  std::vector<std::string> argv;
  // Besides these a child gets PATH, the sanitizers' options and an empty HOME, and nothing else:
  // it must never find the developer's own cluster.
  std::map<std::string, std::string> environment;
};

struct Outcome {
  int exit_code = 0;  // 128 + N after signal N.
  std::string out;
  std::string err;

  // Standard output, parsed.
  Json json() const;
};

// A child process with captured output. It is killed with this object, or with this program.
class Process {
 public:
  explicit Process(Command command);
  ~Process();

  // Waits for the end; past the patience, kills the child and throws.
  Outcome Wait(Duration patience = kPatience);
  Outcome Stop();  // SIGTERM, then Wait.
  void Kill();
  void Restart();  // Kills it if it runs. The captured output goes on.
  void Signal(int signal) const;

  bool running() const;
  pid_t pid() const { return pid_; }
  std::string out() const;
  std::string err() const;
  const std::string& err_path() const { return err_path_; }

 private:
  void Start();

  Command command_;
  std::string out_path_;
  std::string err_path_;
  pid_t pid_ = 0;
  std::shared_future<int> exit_code_;
};

// Runs a tool that must succeed, and returns its standard output.
std::string RunTool(std::vector<std::string> argv);

// A loopback port that nothing listens on, and that stays set aside for this program.
int FreePort();

}  // namespace rebalancer::e2e
