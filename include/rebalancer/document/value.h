#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "rebalancer/base/time.h"

namespace rebalancer::document {

enum class Type : uint8_t { kAbsent, kBool, kInt, kDouble, kString, kList, kMap };
enum class UnknownKeys : uint8_t { kRefuse, kWarn, kIgnore };

// One row of the table that Value::Enum reads.
template <typename T>
using Choice = std::pair<std::string_view, T>;

struct Place;

// A place in a Document, which may hold nothing: a missing key and `null` are both absent. Reading
// never fails. An absent or wrong value reads as nullopt or as empty, and a wrong one adds an error
// to the Document, so a parser reads straight through and every mistake is reported at once:
//
//   options.max_skew = args["maxSkew"].Int(1, 100).value_or(options.max_skew);
//   options.names = args["namespaces"]["include"].Strings();
//   for (const Value& rule : args["rules"].Items()) Add(rule["key"].Required().String());
//   args.CheckKeys(UnknownKeys::kRefuse);
//
// Copies are cheap and keep the document alive. A document and its values belong to one thread.
class Value {
 public:
  explicit Value(std::shared_ptr<const Place> place) : place_(std::move(place)) {}

  // Also makes `key` a valid name in this mapping, for CheckKeys.
  Value operator[](std::string_view key) const;
  // Adds an error if absent.
  Value Required() const;
  bool IsPresent() const;
  Type type() const;

  std::optional<std::string> String() const;
  // A string, number or boolean as it was written, for quantities and the like.
  std::optional<std::string> ScalarText() const;
  std::optional<bool> Bool() const;
  std::optional<int64_t> Int(int64_t min = std::numeric_limits<int64_t>::min(),
                             int64_t max = std::numeric_limits<int64_t>::max()) const;
  std::optional<double> Double(double min = std::numeric_limits<double>::lowest(),
                               double max = std::numeric_limits<double>::max()) const;
  // Go's notation, such as "1h30m"; never negative.
  std::optional<rebalancer::Duration> Duration() const;
  // RFC 3339.
  std::optional<Time> Timestamp() const;
  // The index of the name that is written here.
  std::optional<size_t> OneOf(const std::vector<std::string_view>& names) const;

  // `table` is a range of Choice<T>, or of any pairs of a name and a value.
  template <typename Table>
  auto Enum(const Table& table) const {
    std::vector<std::string_view> names;
    names.reserve(std::size(table));
    for (const auto& choice : table) names.emplace_back(choice.first);
    const std::optional<size_t> index = OneOf(names);
    return index ? std::optional(std::next(std::begin(table), *index)->second) : std::nullopt;
  }

  std::vector<Value> Items() const;
  std::vector<std::string> Strings() const;
  // A mapping whose keys are the user's own, in written order and without those that are null.
  std::vector<std::pair<std::string, Value>> Entries() const;
  std::vector<std::pair<std::string, std::string>> StringMap() const;
  // A string that holds a document of its own, as in a ConfigMap. Its errors join this document's.
  Value Embedded() const;

  // Call after reading. Reports keys that nobody asked for, with the nearest valid name: in this
  // mapping, and in those below it that were read by key and have not been checked yet. A key that
  // resembles one of `vital` is refused in any case, since ignoring it would be dangerous.
  void CheckKeys(UnknownKeys treatment, const std::vector<std::string_view>& vital = {}) const;

  // Adds "file:line: path: message" to the document.
  void Error(std::string_view message) const;
  void Warn(std::string_view message) const;
  // "file:line: path".
  std::string Where() const;

 private:
  std::shared_ptr<const Place> place_;
};

}  // namespace rebalancer::document
