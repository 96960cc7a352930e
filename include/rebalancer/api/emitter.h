#pragma once

#include <iosfwd>
#include <memory>
#include <string_view>

#include "rebalancer/base/status.h"

namespace rebalancer::api {

// Writes one JSON or YAML document. Within a map, keys and values alternate.
class Emitter {
 public:
  virtual ~Emitter() = default;

  virtual void OpenMap() = 0;
  virtual void CloseMap() = 0;
  virtual void OpenList() = 0;
  virtual void CloseList() = 0;
  virtual void String(std::string_view text) = 0;
  // A number or a boolean.
  virtual void Literal(std::string_view text) = 0;
  // Hands what is left to the stream.
  virtual Status Finish() = 0;
};

std::unique_ptr<Emitter> MakeJsonEmitter(std::ostream& out);
std::unique_ptr<Emitter> MakeYamlEmitter(std::ostream& out);

}  // namespace rebalancer::api
