#include "rebalancer/api/snapshot_reader.h"

#include <cerrno>
#include <memory>
#include <system_error>

#include <unistd.h>
#include <zlib.h>

#include "document_reader.h"
#include "text_input.h"

namespace rebalancer::api {
namespace {

Status ReadSnapshotSource(TextInput::Source source, const ObjectSink& sink,
                          SnapshotSummary& summary) {
  TextInput input(std::move(source));
  DocumentReader reader(input, sink, summary);
  const Status syntax =
      input.StartsWithBrace() ? ParseJson(input, reader) : ParseYaml(input, reader);
  // From cause to symptom.
  RETURN_IF_ERROR(input.status());
  RETURN_IF_ERROR(syntax);
  RETURN_IF_ERROR(reader.status());
  return reader.empty() ? absl::InvalidArgumentError("the file is empty") : absl::OkStatus();
}

Status LastFileError() {
  return absl::InvalidArgumentError(std::generic_category().message(errno));
}

Status ReadSnapshotFile(const std::string& path, const ObjectSink& sink, SnapshotSummary& summary) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) return LastFileError();
  const auto read = [&](char* buffer, size_t size) -> Result<size_t> {
    const int count = gzread(file.get(), buffer, static_cast<unsigned>(size));
    int code = Z_OK;
    gzerror(file.get(), &code);
    if (code == Z_OK) return count;
    if (code == Z_ERRNO) return LastFileError();
    return absl::InvalidArgumentError(code == Z_BUF_ERROR ? "the gzip file is cut off"
                                                          : "the gzip file is damaged");
  };
  return ReadSnapshotSource(read, sink, summary);
}

Result<SnapshotSummary> RefuseIfNothingRead(SnapshotSummary summary) {
  if (summary.own_snapshot || summary.seen.any()) return summary;
  return absl::InvalidArgumentError(
      "the snapshot is empty: it has no nodes, pods or other objects that rebalancer reads");
}

}  // namespace

Result<SnapshotSummary> ReadSnapshots(std::span<const std::string> paths, const ObjectSink& sink) {
  SnapshotSummary summary;
  for (const std::string& path : paths) {
    RETURN_IF_ERROR(
        WithContext(path == "-" ? "standard input" : path, ReadSnapshotFile(path, sink, summary)));
  }
  return RefuseIfNothingRead(std::move(summary));
}

Result<SnapshotSummary> ReadSnapshotText(std::string_view text, const ObjectSink& sink) {
  SnapshotSummary summary;
  const auto read = [&](char* buffer, size_t size) -> Result<size_t> {
    const size_t count = text.copy(buffer, size);
    text.remove_prefix(count);
    return count;
  };
  RETURN_IF_ERROR(ReadSnapshotSource(read, sink, summary));
  return RefuseIfNothingRead(std::move(summary));
}

}  // namespace rebalancer::api
