#include "packing/packer.h"

#include <algorithm>

#include "rebalancer/cluster/topology.h"

namespace rebalancer::planner {

using cluster::kNoNode;
using cluster::NodeId;

Packer::Packer(PackingProblem problem)
    : problem_(std::move(problem)),
      guests_(problem_.nodes.size()),
      freed_(problem_.nodes.size()),
      failures_(problem_.pods.size()) {
  for (const PackingProblem::Node& node : problem_.nodes) {
    headroom_.resize(node.headroom.size());
    for (size_t i = 0; node.receives && i < headroom_.size(); ++i)
      headroom_[i] += static_cast<double>(node.headroom[i]);
  }
  first_headroom_ = headroom_;
  for (const PackingProblem::Pod& pod : problem_.pods) {
    places_.push_back(pod.home);
    sizes_.push_back(SizeOf(pod.requests));
  }
  for (const cluster::NodeSet* usable : problem_.usable_sets)
    remaining_.push_back(static_cast<int32_t>(usable->Count()));
}

double Packer::SizeOf(std::span<const int64_t> amounts) const {
  double size = 0;
  for (size_t i = 0; i < amounts.size(); ++i)
    size += static_cast<double>(amounts[i]) / std::max(first_headroom_[i], 1.0);
  return size;
}

void Packer::Count(int32_t pod, int sign) {
  const PackingProblem::Pod& moved = problem_.pods[pod];
  PackingProblem::Replicas& replicas = problem_.replica_sets[moved.replicas];
  const NodeId place = places_[pod];
  replicas.by_zone[problem_.nodes[place == kNoNode ? moved.home : place].zone] += sign;
  if (place == kNoNode) return;
  replicas.by_node[place] += sign;
  if (place == moved.home) return;
  for (size_t i = 0; i < headroom_.size(); ++i) {
    problem_.nodes[place].headroom[i] -= sign * moved.requests[i];
    headroom_[i] -= static_cast<double>(sign * moved.requests[i]);
  }
  if (sign > 0) {
    guests_[place].push_back(pod);
  } else {
    std::erase(guests_[place], pod);
  }
}

void Packer::Move(int32_t pod, NodeId to) {
  Count(pod, -1);
  journal_.push_back({pod, std::exchange(places_[pod], to)});
  Count(pod, 1);
}

void Packer::Toggle(NodeId node) {
  journal_.push_back({kNoPod, node});
  const int sign = IsFreed(node) ? 1 : -1;
  freed_[node] = sign < 0 ? 1 : 0;
  const PackingProblem::Node& toggled = problem_.nodes[node];
  for (size_t i = 0; toggled.receives && i < headroom_.size(); ++i)
    headroom_[i] += static_cast<double>(sign * toggled.headroom[i]);
  for (const auto& [allowance, amount] : toggled.spends)
    problem_.allowances[allowance] += sign * amount;
  for (size_t i = 0; i < remaining_.size(); ++i)
    remaining_[i] += problem_.usable_sets[i]->Contains(node) ? sign : 0;
}

void Packer::RollBackTo(size_t mark) {
  for (size_t left = journal_.size(); left > mark; journal_.resize(--left)) {
    const auto [pod, node] = journal_.back();
    if (pod == kNoPod) {
      Toggle(node);
    } else {
      Move(pod, node);
    }
  }
}

int32_t Packer::MostTogether(int32_t pod) const {
  const PackingProblem::Replicas& replicas = problem_.replica_sets[problem_.pods[pod].replicas];
  return std::min(replicas.most_together,
                  cluster::EvenShare(replicas.count, std::max(remaining_[replicas.usable], 1)));
}

bool Packer::SharesHold() {
  work_ += 4 * std::ssize(places_);
  for (NodeId node = 0; node < guests_.size(); ++node) {
    for (const int32_t pod : guests_[node]) {
      const PackingProblem::Replicas& replicas = problem_.replica_sets[problem_.pods[pod].replicas];
      if (replicas.most_together > 1 && replicas.by_node.at(node) > MostTogether(pod)) return false;
    }
  }
  return true;
}

std::optional<size_t> Packer::LackingAllowance(NodeId node) const {
  for (const auto& [allowance, amount] : problem_.nodes[node].spends) {
    if (amount > problem_.allowances[allowance]) return allowance;
  }
  return std::nullopt;
}

bool Packer::Fits(int32_t pod, NodeId node) const {
  const std::vector<int64_t>& requests = problem_.pods[pod].requests;
  const std::vector<int64_t>& headroom = problem_.nodes[node].headroom;
  for (size_t i = 0; i < requests.size(); ++i) {
    if (requests[i] > headroom[i]) return false;
  }
  return true;
}

std::optional<int32_t> Packer::SiblingsOn(int32_t pod, NodeId node) const {
  const PackingProblem::Pod& moved = problem_.pods[pod];
  const PackingProblem::Replicas& replicas = problem_.replica_sets[moved.replicas];
  const int32_t from = problem_.nodes[moved.home].zone;
  const int32_t to = problem_.nodes[node].zone;
  if (to != from && replicas.by_zone[to] >= replicas.by_zone[from]) return std::nullopt;
  const auto found = replicas.by_node.find(node);
  const int32_t siblings = found == replicas.by_node.end() ? 0 : found->second;
  return siblings == 0 || siblings < MostTogether(pod) ? std::optional(siblings) : std::nullopt;
}

NodeId Packer::FindPlace(int32_t pod, const cluster::NodeSet& places) {
  std::optional<std::pair<int32_t, NodeId>> best;
  for (const NodeId node : order_) {
    ++work_;
    if (IsFreed(node) || !places.Contains(node) || !Fits(pod, node)) continue;
    const std::optional<int32_t> siblings = SiblingsOn(pod, node);
    if (siblings == 0) return node;
    if (siblings && (!best || *siblings < best->first)) best = {*siblings, node};
  }
  return best ? best->second : kNoNode;
}

// Takes the guests that are cheapest for what they give: small ones, and those easy to place.
std::optional<Packer::Ejection> Packer::EjectionFor(int32_t pod, NodeId node) {
  std::vector<int64_t> lacking = problem_.pods[pod].requests;
  for (size_t i = 0; i < lacking.size(); ++i) lacking[i] -= problem_.nodes[node].headroom[i];
  Ejection ejection = {node};
  std::vector<int32_t> guests = guests_[node];
  const auto cost_of = [&](int32_t guest) { return sizes_[guest] * (1 + failures_[guest]); };
  const auto use_of = [&](int32_t guest) {
    double given = 0;
    for (size_t i = 0; i < lacking.size(); ++i) {
      if (lacking[i] > 0)
        given += static_cast<double>(std::min(lacking[i], problem_.pods[guest].requests[i])) /
                 static_cast<double>(lacking[i]);
    }
    return given / cost_of(guest);
  };
  while (std::ranges::max(lacking) > 0) {
    work_ += 4 * std::ssize(guests);
    const auto next = std::ranges::max_element(guests, {}, use_of);
    if (next == guests.end() || use_of(*next) == 0) return std::nullopt;
    for (size_t i = 0; i < lacking.size(); ++i) lacking[i] -= problem_.pods[*next].requests[i];
    ejection.cost += cost_of(*next);
    ejection.pods.push_back(*next);
    guests.erase(next);
  }
  return ejection;
}

std::optional<Packer::Ejection> Packer::FindEjection(int32_t pod) {
  constexpr int kNodesCompared = 8;
  std::optional<Ejection> best;
  const size_t first = RandomBelow(order_.size());
  int compared = 0;
  for (size_t i = 0; i < order_.size() && compared < kNodesCompared; ++i) {
    ++work_;
    const NodeId node = order_[(first + i) % order_.size()];
    if (guests_[node].empty() || !problem_.pods[pod].places->Contains(node) ||
        !SiblingsOn(pod, node))
      continue;
    std::optional<Ejection> ejection = EjectionFor(pod, node);
    compared += ejection ? 1 : 0;
    if (ejection && (!best || ejection->cost < best->cost)) best = std::move(ejection);
  }
  return best;
}

bool Packer::TryToFree(NodeId node, int effort) {
  if (order_.empty() || LackingAllowance(node)) return false;
  const size_t mark = Mark();
  std::vector<int32_t> unplaced = problem_.nodes[node].pods;
  unplaced.insert(unplaced.end(), guests_[node].begin(), guests_[node].end());
  for (const int32_t pod : unplaced) Move(pod, kNoNode);
  Toggle(node);
  work_ += 20 * std::ssize(unplaced);
  std::vector<double> left = headroom_;
  for (const int32_t pod : unplaced) {
    for (size_t i = 0; i < left.size(); ++i)
      left[i] -= static_cast<double>(problem_.pods[pod].requests[i]);
  }
  std::vector<int32_t> failed;
  const bool hopeful = std::ranges::min(left) >= 0;
  while (hopeful && !unplaced.empty()) {
    const auto largest =
        std::ranges::max_element(unplaced, {}, [&](int32_t pod) { return sizes_[pod]; });
    const int32_t pod = *largest;
    NodeId place = FindPlace(pod, *problem_.pods[pod].places);
    std::optional<Ejection> ejection;
    if (place == kNoNode) {
      ++failures_[failed.emplace_back(pod)];
      if (std::ssize(failed) <= effort) ejection = FindEjection(pod);
      if (!ejection) break;
      place = ejection->node;
    }
    unplaced.erase(largest);
    for (const int32_t guest : ejection ? ejection->pods : std::vector<int32_t>())
      Move(unplaced.emplace_back(guest), kNoNode);
    Move(pod, place);
  }
  for (const int32_t pod : failed) failures_[pod] = 0;
  if (!unplaced.empty()) RollBackTo(mark);
  return unplaced.empty();
}

void Packer::Keep(NodeId node) {
  Toggle(node);
  for (const int32_t pod : problem_.nodes[node].pods) Move(pod, node);
}

bool Packer::Reassign(int32_t pod, const cluster::NodeSet& places) {
  const size_t mark = Mark();
  Move(pod, kNoNode);
  const NodeId place = FindPlace(pod, places);
  if (place == kNoNode) {
    RollBackTo(mark);
    return false;
  }
  Move(pod, place);
  return true;
}

}  // namespace rebalancer::planner
