#include <filesystem>

#include <zlib.h>

#include "api/helpers.h"

namespace rebalancer::api {
namespace {

using testing::HasSubstr;

const std::string kPodYaml = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: shop}\n";
const std::string kPodJson =
    R"({"metadata":{"name":"a","namespace":"shop"},"kind":"Pod","apiVersion":"v1"})";
const std::vector<Object> kOnePod = {Pod{.metadata = {.name = "a", .ns = "shop"}}};

TEST(SnapshotReader, PutsValuesWhereTheyBelong) {
  const std::vector<Object> objects = ObjectsIn(TestData("replies/lists.json"));
  const auto pod = ObjectNamed<Pod>(objects, "every-field");
  EXPECT_EQ(pod.metadata.annotations, (StringMap{{"karpenter.sh/do-not-disrupt", "true"}}));
  EXPECT_TRUE(pod.metadata.node_name_set_by_creator);
  EXPECT_FALSE(ObjectNamed<Pod>(objects, "gated").metadata.node_name_set_by_creator);
  EXPECT_EQ(pod.spec.priority, -7);
  const Container& web = pod.spec.containers.at(0);
  EXPECT_EQ(web.ports, (std::vector<ContainerPort>{{5353, Protocol::kUdp, "10.0.0.1"}}));
  EXPECT_EQ(web.resources.requests, (ResourceList{{"cpu", {250}}, {"memory", {1610612736000}}}));
  EXPECT_EQ(pod.spec.volumes.at(6).gce_persistent_disk, (DiskSource{"gce-1", true}));
  EXPECT_EQ(pod.status.init_container_statuses.at(0).terminated->exit_code, 137);
  EXPECT_EQ(ObjectNamed<ReplicaSet>(objects, "web").replicas, 0);
  EXPECT_EQ(ObjectNamed<PodDisruptionBudget>(objects, "all").selector, LabelSelector{});
  EXPECT_EQ(ObjectNamed<PodDisruptionBudget>(objects, "none").selector, std::nullopt);
  // The YAML spells these with anchors, a merge key and a bare number.
  const auto written = ObjectNamed<Pod>(ObjectsIn(TestData("every_field.yaml")), "every-field");
  EXPECT_EQ(written.spec.affinity, pod.spec.affinity);
  EXPECT_EQ(written.spec.containers, pod.spec.containers);
}

TEST(SnapshotReader, KnowsWhichKindsOurOwnSnapshotListed) {
  const auto saw = [](const std::string& text, Kind kind) {
    return ReadSnapshotText(text, [](Object&&) {}).value().Saw(kind);
  };
  const std::string without_a_list =
      R"({"apiVersion":"rebalancer.io/v1","kind":"SnapshotInfo","formatVersion":1})";
  EXPECT_TRUE(saw(without_a_list, Kind::kResourceQuota));
  EXPECT_FALSE(saw(without_a_list, Kind::kServiceAccount));
  EXPECT_TRUE(saw(SnapshotOf({}, SnapshotFormat::kJson), Kind::kServiceAccount));
}

// The release 35a5713 wrote this file, of the objects of every_field.yaml. Never write it again.
TEST(SnapshotReader, LosesNothingOfTheFirstReleasesSnapshot) {
  const std::string stored = TestData("snapshot_version_1.json");
  std::vector<Object> objects;
  const Result<SnapshotSummary> summary = ReadSnapshotText(stored, AppendTo(objects));
  ASSERT_TRUE(summary.ok()) << summary.status();
  EXPECT_THAT(summary->origin.memory, HasSubstr("a/StatefulSet/db"));

  // One object a line, and last the SnapshotInfo, which has gained a field.
  const std::string again = SnapshotOf(objects, SnapshotFormat::kJson, summary->origin);
  EXPECT_EQ(objects.size(), 33);
  const auto objects_of = [](const std::string& text) {
    return text.substr(0, text.find("SnapshotInfo"));
  };
  EXPECT_EQ(objects_of(again), objects_of(stored));
}

TEST(SnapshotReader, ReadsEveryLayout) {
  const std::string bare = R"({"metadata":{"name":"a","namespace":"shop"}})";
  const std::string foreign =
      R"({"apiVersion":"x.io/v1","kind":"Node","spec":7},{"kind":"Secret"})";
  const std::string windows =
      "\xEF\xBB\xBFkind: Pod\r\napiVersion: v1\r\nmetadata:\r\n  name: a\r\n  namespace: shop\r\n";
  const std::vector<std::string> texts = {
      kPodJson,
      kPodYaml,
      "\xEF\xBB\xBF" + kPodJson,
      "# note\n---\n" + kPodYaml + "---\n",
      windows,
      kPodYaml + "spec: {volumes: null, priority: ~, affinity: }\nstatus:\n",
      R"({"apiVersion":"v1","items":[)" + foreign + "," + kPodJson + R"(],"kind":"List"})",
      R"({"kind":"PodList","apiVersion":"v1","items":[)" + bare + "]}",
      "apiVersion: v1\nitems:\n- " + bare + "\nkind: PodList\n",
      R"({"kind":"List","items":[{"kind":"List","items":[)" + kPodJson + "]}]}"};
  for (const std::string& text : texts) {
    EXPECT_TRUE(ObjectsIn(text) == kOnePod) << text;
  }
}

TEST(SnapshotReader, SkipsTheLogsOfAClusterInfoDumpWhereverChunksEnd) {
  const std::string nodes = R"({"kind":"NodeList","apiVersion":"v1","items":null})";
  const std::string log = "\n==== START logs for container c of pod a/b ====\n" + kPodJson + "\n";
  const std::string end = "no newline==== END logs for container c of pod a/b ====\n";
  for (size_t padding = 65250; padding < 65550; padding += 7) {
    const std::string pad(padding, ' ');
    const std::string start = std::string(nodes).append(pad).append(log).append(pad);
    ASSERT_TRUE(ObjectsIn(std::string(start).append(end).append(kPodJson)) == kOnePod) << padding;
    ASSERT_THAT(ErrorIn(start), HasSubstr("cut off"));
  }
  const SnapshotSummary summary = ReadSnapshotText(nodes, [](Object&&) {}).value();
  EXPECT_TRUE(summary.Saw(Kind::kNode));
  EXPECT_FALSE(summary.Saw(Kind::kPod));
  EXPECT_FALSE(summary.own_snapshot);
}

TEST(SnapshotReader, ErrorsNameTheLineAndField) {
  EXPECT_EQ(ErrorIn(kPodYaml + "spec:\n  containers:\n  - resources: {limits: {cpu: lots}}\n"),
            R"(line 6: spec.containers[0].resources.limits["cpu"]: expected a quantity such as )"
            R"(500m or 2Gi, got "lots" (in Pod "shop/a"))");
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"---\n", "empty"},
           {"items: []\nkind: List\n", "empty"},
           {"hello", "expected a Kubernetes object"},
           {"{\n\n\"a\" 1}", "line 3: bad JSON"},
           {"a: b: c\n", "line 1: bad YAML"},
           {kPodYaml + kPodYaml, "given twice"},
           {kPodYaml + "spec: {priority: 1, priority: 2}", "spec.priority: given twice"},
           {kPodYaml + "spec: {priority: 3000000000}", "a whole number"},
           {"apiVersion: v1\nkind: Pod\n", "metadata.name: missing"},
           {"a: *b\n", "no anchor"},
           {"items:\n- {apiVersion: v1, kind: Pod, spec: new}\n"
            "- {apiVersion: rebalancer.io/v1, kind: SnapshotInfo, formatVersion: 2}\nkind: List\n",
            "format version 2"}}) {
    EXPECT_THAT(ErrorIn(text), HasSubstr(error)) << text;
  }
}

TEST(SnapshotReader, RefusesInputPastTheLimits) {
  EXPECT_THAT(ErrorIn("{\"a\":" + std::string(100000, '[')), HasSubstr("200 levels"));
  EXPECT_THAT(ErrorIn("a: " + std::string(100000, '[')), HasSubstr("200 levels"));
  EXPECT_THAT(ErrorIn("{\"a\":\"" + std::string(17 << 20, 'x') + "\"}"), HasSubstr("16 MiB"));
  std::ostringstream bomb;
  bomb << "a0: &a0 [x, x]\n";
  for (int i = 0; i < 60; ++i) {
    bomb << 'a' << i + 1 << ": &a" << i + 1 << " [*a" << i << ", *a" << i << "]\n";
  }
  EXPECT_THAT(ErrorIn(bomb.str()), HasSubstr("expand too far"));
  // Within the allowance for aliases, but all in one object.
  std::string slow_bomb = "a: &a " + std::string(300, 'x') + "\nb:\n";
  for (int i = 0; i < 100000; ++i) slow_bomb += "- x\n- *a\n";
  EXPECT_THAT(ErrorIn(slow_bomb), HasSubstr("16 MiB"));
}

TEST(SnapshotReader, ReadsSeveralFilesAndGzipButNotCutGzip) {
  const std::string path = testing::TempDir() + std::to_string(getpid()) + ".yaml.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, kPodYaml.c_str());
  gzclose(file);
  std::vector<Object> objects;
  const std::vector<std::string> paths = {path, path};
  EXPECT_TRUE(ReadSnapshots(paths, AppendTo(objects)).ok());
  EXPECT_TRUE(objects == std::vector<Object>(2, kOnePod[0]));

  const auto error = [&] { return MessageOf(ReadSnapshots(paths, [](Object&&) {}).status()); };
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 3);
  EXPECT_EQ(error(), path + ": the gzip file is cut off");
  std::filesystem::remove(path);
  EXPECT_EQ(error(), path + ": No such file or directory");
}

}  // namespace
}  // namespace rebalancer::api
