#include <unistd.h>

#include "laptop/offline.h"

namespace rebalancer::e2e {
namespace {

// What the page's scripts have made of its body, without those scripts.
std::string Rendered(const std::string& html, const std::string& fragment = "") {
  Command command = {{"chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                      "--disable-background-networking", "--disable-component-update",
                      "--disable-sync", "--user-data-dir=" + ScratchPath("profile"), "--dump-dom",
                      "file://" + ScratchFile("report.html", html) + fragment}};
  if (geteuid() == 0) command.argv.emplace_back("--no-sandbox");
  const Outcome outcome = Process(command).Wait();
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out.substr(0, outcome.out.find("<script"));
}

int Occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Page, ShowsNodesWorkloadsMovesAndReasonsWithNoNetwork) {
  const std::string html = OutputOf({"plan", "-o", "html"});

  const std::string page = Rendered(html);

  EXPECT_EQ(Occurrences(page, "<i title=\"node-"), 2 * 11);
  EXPECT_THAT(page, HasSubstr("<td>4/5/0 on 8 nodes</td><td>3/3/3 on "));
  EXPECT_THAT(page, HasSubstr("<td>RemoveZoneImbalance</td>"));
  EXPECT_THAT(page, HasSubstr("<td>add room in zone eu-west-1c</td>"));
  EXPECT_THAT(html, HasSubstr("default-src 'none'"));
  EXPECT_THAT(html, Not(ContainsRegex("https?:|src=|href=")));
}

TEST(Page, DrawsFiveThousandNodesAndSearchesRowsThatAreNotDrawn) {
  const std::string page = Rendered(OutputOf({"plan", "-o", "html"}, LargeSnapshot()), "#big/w299");

  EXPECT_EQ(Occurrences(page, "<i title=\"n"), 2 * 5000);
  EXPECT_THAT(page, HasSubstr("Workloads, worst first (1 of 300)"));
  EXPECT_THAT(page, HasSubstr("Left alone (3 of 450)"));
}

TEST(Page, ClusterTextStaysText) {
  const std::string snapshot = EditedDemo([](Json& items) {
    items.back()["clusterName"] = "</script><!--<u>prod";
    for (Json& item : items) {
      if (Field(item, "/metadata/name") == "pg-1") item["metadata"]["name"] = "<u>&amp;{{data}}";
    }
  });

  const std::string page = Rendered(OutputOf({"plan", "-o", "html"}, snapshot));

  EXPECT_THAT(page, HasSubstr("&lt;/script&gt;&lt;!--&lt;u&gt;prod: "));
  EXPECT_THAT(page, HasSubstr("<td>data/&lt;u&gt;&amp;amp;{{data}}</td>"));
  EXPECT_THAT(page, Not(HasSubstr("<u>")));
}

}  // namespace
}  // namespace rebalancer::e2e
