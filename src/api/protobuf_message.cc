#include "protobuf_message.h"

#include <array>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>
#include <rapidjson/document.h>

namespace rebalancer::api {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;

// protozero reports faults by throwing, so ours join them; all are caught in this file.
[[noreturn]] void ThrowMalformed(const std::string& what) { throw std::runtime_error(what); }

pbf_reader ReaderOf(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

std::string_view TakeBytes(pbf_reader& reader) {
  if (reader.wire_type() != pbf_wire_type::length_delimited) ThrowMalformed("wrong wire type");
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

int64_t TakeInteger(pbf_reader& reader) {
  if (reader.wire_type() != pbf_wire_type::varint) ThrowMalformed("wrong wire type");
  return reader.get_int64();
}

std::string_view BytesAt(std::string_view message, uint32_t number) {
  std::string_view found = message.substr(0, 0);
  for (pbf_reader reader = ReaderOf(message); reader.next(number);) found = TakeBytes(reader);
  return found;
}

int64_t IntegerAt(std::string_view message, uint32_t number) {
  pbf_reader reader = ReaderOf(message);
  return reader.next(number) ? TakeInteger(reader) : 0;
}

// Go writes a repeated field's values side by side, so one allocation can hold them all.
size_t RunLength(pbf_reader reader) {
  const uint32_t number = reader.tag();
  size_t count = 0;
  do {
    reader.skip();
    ++count;
  } while (reader.next() && reader.tag() == number);
  return count;
}

// The next entry of a map.
std::pair<std::string_view, std::string_view> TakeEntry(pbf_reader& reader) {
  std::pair<std::string_view, std::string_view> entry("", "");
  for (pbf_reader fields = ReaderOf(TakeBytes(reader)); fields.next();) {
    if (fields.tag() > 2) {
      fields.skip();
    } else {
      std::string_view& part = fields.tag() == 1 ? entry.first : entry.second;
      part = TakeBytes(fields);
    }
  }
  return entry;
}

template <typename Map>
Map& MapWithRoom(void* value, const pbf_reader& reader) {
  Map& map = *static_cast<Map*>(value);
  if (map.empty()) map.reserve(RunLength(reader));
  return map;
}

CountOrPercent DecodeIntOrString(std::string_view message) {
  if (IntegerAt(message, 1) == 0) return {static_cast<int32_t>(IntegerAt(message, 2))};
  const std::string_view text = BytesAt(message, 3);
  const std::optional<CountOrPercent> percent = ParsePercent(text);
  if (!percent) ThrowMalformed(fmt::format("{:?} is not a percentage", text));
  return *percent;
}

Quantity DecodeQuantity(std::string_view message) {
  const std::string_view text = BytesAt(message, 1);
  const std::optional<Quantity> quantity = ParseQuantity(text);
  if (!quantity) ThrowMalformed(fmt::format("{:?} is not a quantity", text));
  return *quantity;
}

// fieldsV1 is JSON text, and about half of a pod's bytes. It is parsed only on a hit, which could
// also be a label called nodeName.
bool EntryOwnsNodeName(std::string_view entry) {
  constexpr std::string_view kNeedle = "\"f:nodeName\"";
  const std::string_view json = BytesAt(BytesAt(entry, 7), 1);
  if (memmem(json.data(), json.size(), kNeedle.data(), kNeedle.size()) == nullptr) return false;
  rapidjson::Document fields;
  fields.Parse<rapidjson::kParseIterativeFlag>(json.data(), json.size());
  if (fields.HasParseError() || !fields.IsObject()) ThrowMalformed("fieldsV1 is not a JSON object");
  const auto spec = fields.FindMember("f:spec");
  return spec != fields.MemberEnd() && spec->value.IsObject() &&
         spec->value.HasMember("f:nodeName");
}

class MessageDecoder {
 public:
  void ReadMessage(const Field& message, std::string_view bytes, void* target) {
    for (pbf_reader reader = ReaderOf(bytes); reader.next();) {
      const Field* field = message.Child(reader.tag());
      if (field == nullptr) {
        reader.skip();
        continue;
      }
      trail_[depth_++] = field;
      ReadField(*field, reader, field->MemberOf(target));
      --depth_;
    }
  }

  // Where an exception was thrown.
  std::string Path() const {
    std::string path;
    for (size_t i = 0; i < depth_; ++i) {
      if (!path.empty() && !trail_[i]->name.empty()) path += '.';
      path += trail_[i]->name;
    }
    return path;
  }

 private:
  void ReadField(const Field& field, pbf_reader& reader, void* member) {
    const Holder* holder = field.holder;
    if (holder == nullptr) return ReadValue(field, reader, member);
    // An empty Time is how Go writes one that is unset.
    if (pbf_reader ahead = reader; field.shape == Shape::kTime && TakeBytes(ahead).empty()) {
      return reader.skip();
    }
    if (holder->repeated && field.prune == nullptr && holder->size(member) == 0) {
      holder->reserve(member, RunLength(reader));
    }
    ReadValue(field, reader, holder->add(member));
    if (field.prune != nullptr) field.prune(member);
  }

  void ReadValue(const Field& field, pbf_reader& reader, void* value) {
    switch (field.shape) {
      case Shape::kString:
        if (const std::string_view text = TakeBytes(reader); !text.empty()) {
          static_cast<std::string*>(value)->assign(text);
        }
        return;
      case Shape::kBool:
        *static_cast<bool*>(value) = TakeInteger(reader) != 0;
        return;
      case Shape::kInt32:
        *static_cast<int32_t*>(value) = static_cast<int32_t>(TakeInteger(reader));
        return;
      case Shape::kInt64:
        *static_cast<int64_t*>(value) = TakeInteger(reader);
        return;
      case Shape::kEnum:
        return field.SetEnum(value, TakeBytes(reader));
      case Shape::kTime:
        *static_cast<Time*>(value) = ClampTime(IntegerAt(TakeBytes(reader), 1));
        return;
      case Shape::kCountOrPercent:
        *static_cast<CountOrPercent*>(value) = DecodeIntOrString(TakeBytes(reader));
        return;
      case Shape::kStringMap: {
        auto& map = MapWithRoom<StringMap>(value, reader);
        const auto [key, text] = TakeEntry(reader);
        EntryOf(map, key) = text;
        return;
      }
      case Shape::kAnnotations:
        if (const auto [key, text] = TakeEntry(reader); IsKeptAnnotation(key)) {
          EntryOf(*static_cast<StringMap*>(value), key) = text;
        }
        return;
      case Shape::kResourceList: {
        auto& list = MapWithRoom<ResourceList>(value, reader);
        const auto [key, quantity] = TakeEntry(reader);
        EntryOf(list, key) = DecodeQuantity(quantity);
        return;
      }
      case Shape::kOwnsNodeName:
        if (EntryOwnsNodeName(TakeBytes(reader))) *static_cast<bool*>(value) = true;
        return;
      case Shape::kMessage:
        return ReadMessage(field, TakeBytes(reader), value);
    }
  }

  // The table bounds the depth, whatever the input.
  std::array<const Field*, 16> trail_{};
  size_t depth_ = 0;
};

}  // namespace

Status ReadProtobufMessage(const Field& table, std::string_view bytes, void* target) {
  MessageDecoder decoder;
  try {
    decoder.ReadMessage(table, bytes, target);
    return absl::OkStatus();
  } catch (const std::exception& error) {
    const Status failure = absl::DataLossError(fmt::format("bad protobuf ({})", error.what()));
    const std::string path = decoder.Path();
    return path.empty() ? failure : WithContext(path, failure);
  }
}

Result<std::string_view> FindProtobufBytes(std::string_view message, uint32_t number) {
  try {
    return BytesAt(message, number);
  } catch (const std::exception& error) {
    return absl::DataLossError(fmt::format("bad protobuf ({})", error.what()));
  }
}

}  // namespace rebalancer::api
