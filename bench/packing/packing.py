#!/usr/bin/env python3
"""Compares `rebalancer plan` with exact answers; docs/packing.md gives the method."""

import argparse
import csv
import json
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

GPU = "nvidia.com/gpu"
LONG_AGO = "2020-01-01T00:00:00Z"
TARGET = 0.9

Json = dict[str, Any]
Amounts = tuple[int, int, int]  # Millicores, mebibytes and GPUs.


@dataclass(eq=False)
class Pod:
    name: str
    workload: str  # Empty for a bare pod, which cannot move.
    size: Amounts


@dataclass(eq=False)
class Node:
    name: str
    zone: str
    size: Amounts
    pods: list[Pod] = field(default_factory=list)

    def left(self, resource: int, share: float = 1) -> int:
        most = int(self.size[resource] * (share if resource < 2 else 1))
        return most - sum(pod.size[resource] for pod in self.pods)

    def fits(self, pod: Pod, share: float = 1) -> bool:
        return all(pod.size[i] <= self.left(i, share) for i in range(3))

    def cores(self) -> float:
        return self.size[0] / 1000


def quantities(size: Amounts) -> Json:
    amounts = {"cpu": f"{size[0]}m", "memory": f"{size[1]}Mi"}
    return amounts | ({GPU: str(size[2])} if size[2] else {})


def pod_object(pod: Pod, node: str) -> Json:
    labels = {"app": pod.workload or pod.name}
    metadata: Json = {"name": pod.name, "namespace": "default", "uid": pod.name, "labels": labels,
                      "creationTimestamp": LONG_AGO}
    if pod.workload:
        metadata["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": "ReplicaSet",
                                        "name": pod.workload, "uid": pod.workload, "controller": True}]
    condition = ({"type": "Ready", "status": "True"} if node else
                 {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"})
    container = {"name": "main", "image": "app", "resources": {"requests": quantities(pod.size)}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata,
            "spec": {"nodeName": node, "containers": [container]},
            "status": {"phase": "Running" if node else "Pending",
                       "conditions": [condition | {"lastTransitionTime": LONG_AGO}]}}


def snapshot(nodes: list[Node], pending: list[Pod]) -> Json:
    items: list[Json] = [pod_object(pod, "") for pod in pending]
    for node in nodes:
        labels = {"kubernetes.io/hostname": node.name, "topology.kubernetes.io/zone": node.zone}
        items.append({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name, "labels": labels},
                      "status": {"allocatable": quantities(node.size) | {"pods": "110"},
                                 "conditions": [{"type": "Ready", "status": "True"}]}})
        items += [pod_object(pod, node.name) for pod in node.pods]
    for name, replicas in Counter(pod.workload for node in nodes for pod in node.pods if pod.workload).items():
        items.append({"apiVersion": "apps/v1", "kind": "ReplicaSet",
                      "metadata": {"name": name, "namespace": "default", "uid": name},
                      "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}}}})
    return {"apiVersion": "v1", "kind": "List", "items": items}


def plan(binary: str, strategy: str, nodes: list[Node], pending: list[Pod]) -> tuple[Json, float]:
    policy = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "rebalancer": {"steer": True},
              "profiles": [{"name": "p", "plugins": {"balance": {"enabled": [strategy]}},
                            "pluginConfig": [{"name": "DefaultEvictor", "args": {"minReplicas": 1}},
                                             {"name": strategy}]}]}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "policy.json").write_text(json.dumps(policy))
        Path(folder, "cluster.json").write_text(json.dumps(snapshot(nodes, pending)))
        began = time.monotonic()
        done = subprocess.run([binary, "plan", "-o", "json", "--snapshot", f"{folder}/cluster.json",
                               "--policy-config-file", f"{folder}/policy.json"], capture_output=True, check=True)
        return json.loads(done.stdout), time.monotonic() - began


def cores_freed(report: Json) -> float:
    return sum(node["cores"] for node in report["nodes"] if node["freed"] and node["moves"] > 0)


def after(nodes: list[Node], report: Json) -> list[Node]:
    targets = {move["pod"]: move["to"][0] for move in report["moves"]}
    moved = {node.name: Node(node.name, node.zone, node.size) for node in nodes}
    for node in nodes:
        for pod in node.pods:
            moved[targets.get(f"default/{pod.name}", node.name)].pods.append(pod)
    return list(moved.values())


def small_cluster(count: int, dice: random.Random) -> list[Node]:
    """55% full, each pod on the emptiest node of the zone with the fewest of its replicas."""
    nodes = [Node(f"n{i}", "abc"[i % 3], (cores * 1000, cores * 4096, 0))
             for i, cores in enumerate(dice.choices([8, 8, 8, 16], k=count))]
    nodes[0].pods.append(Pod("bare", "", (100, 128, 0)))
    while sum(node.left(0) for node in nodes) > 0.45 * sum(node.size[0] for node in nodes):
        name = f"app{sum(len(node.pods) for node in nodes)}"
        cpu = dice.choice([100, 250, 500, 500, 1000, 1500, 2000])
        size = (cpu, cpu * dice.choice([1, 2, 4]), 0)
        zones: Counter[str] = Counter()
        for replica in range(dice.choice([1, 1, 2, 2, 3, 3, 4, 6])):
            pod = Pod(f"{name}-{replica}", name, size)
            node = min((node for node in nodes if node.fits(pod)),
                       key=lambda node: (zones[node.zone], siblings(pod, node), -node.left(0) / node.size[0]))
            node.pods.append(pod)
            zones[node.zone] += 1
    return nodes


def siblings(pod: Pod, node: Node) -> int:
    return sum(other.workload == pod.workload for other in node.pods)


def integer_program(nodes: list[Node]) -> str:
    """The most cores, and then the fewest moves, under the rules of ConsolidateNodes."""
    homes = {pod: node for node in nodes for pod in node.pods}
    goes = {node: f"goes_{node.name}" for node in nodes}
    moves = {(pod, node): f"x_{pod.name.replace('-', '_')}_{node.name}"
             for pod in homes for node in nodes if pod.workload and node is not homes[pod]}
    rows = []
    for pod, home in homes.items():
        targets = [moves[pod, node] for node in nodes if (pod, node) in moves]
        rows.append(" ".join(f"+ {x}" for x in targets) + f" - {goes[home]} = 0")
    for node in nodes:
        for i in range(2):
            room = max(node.left(i, TARGET), 0)
            rows.append(" ".join(f"+ {pod.size[i]} {x}" for (pod, to), x in moves.items() if to is node)
                        + f" + {room} {goes[node]} <= {room}")
    for zone in {node.zone for node in nodes}:
        members = [goes[node] for node in nodes if node.zone == zone]
        rows.append(" + ".join(members) + f" <= {len(members) - 1}")
    all_going = " ".join(f"- {x}" for x in goes.values())
    flags = []
    for name, count in Counter(pod.workload for pod in homes if pod.workload).items():
        own = {key: x for key, x in moves.items() if key[0].workload == name}
        # A second replica on a node needs few enough nodes to remain, and a third fewer still.
        more = [f"share_{name}_{share}" for share in range(2, count)]
        flags += more
        for share, flag in enumerate(more, 2):
            rows.append(f"{len(nodes) - (count - 1) // (share - 1)} {flag} {all_going} <= 0")
        for node in nodes:
            arrivals = [x for (_, to), x in own.items() if to is node]
            there = sum(pod.workload == name for pod in node.pods)
            if arrivals:
                rows.append(" + ".join(arrivals) + "".join(f" - {flag}" for flag in more[max(there - 1, 0):])
                            + f" <= {0 if there else 1}")
        by_zone = Counter(home.zone for pod, home in homes.items() if pod.workload == name)
        for zone in "abc":
            change = [f"{'+' if to.zone == zone else '-'} {x}" for (pod, to), x in own.items()
                      if (to.zone == zone) != (homes[pod].zone == zone)]
            if change:
                rows.append(" ".join(change) + f" <= {-(-count // 3) - by_zone[zone]}")
                rows.append(" ".join(change) + f" >= {count // 3 - by_zone[zone]}")
    worth = " + ".join(f"{node.cores() - len(node.pods) / 1000} {goes[node]}" for node in nodes)
    return "\n".join(["Maximize", worth, "Subject To", *rows, "Binaries", *goes.values(), *moves.values(), *flags, "End"])


def solve(nodes: list[Node], seconds: int) -> tuple[list[Node], bool]:
    """The nodes that CBC frees, and whether it has proved that the best."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "problem.lp").write_text(integer_program(nodes))
        subprocess.run(["cbc", "problem.lp", "sec", str(seconds), "solve", "solution", "answer"],
                       cwd=folder, capture_output=True, check=True)
        answer = Path(folder, "answer").read_text()
    going = {name for name, value in re.findall(r"goes_(\w+) +(\S+)", answer) if float(value) > 0.5}
    return [node for node in nodes if node.name in going], answer.startswith("Optimal")


def compare_with_solver(binary: str, count: int, seeds: int, seconds: int) -> None:
    totals: Counter[str] = Counter()
    for seed in range(1, seeds + 1):
        nodes = small_cluster(count, random.Random(seed))
        report, _ = plan(binary, "ConsolidateNodes", nodes, [])
        best, proved = solve(nodes, seconds)
        row = {"our cores": int(cores_freed(report)), "our moves": len(report["moves"]),
               "CBC's cores": int(sum(node.cores() for node in best)),
               "CBC's moves": sum(len(node.pods) for node in best), "proved": int(proved)}
        totals.update(row)
        print(f"seed {seed}: {row}", flush=True)
    print(f"{seeds} clusters of {count} nodes: {dict(totals)}")


def traced_cluster(folder: Path, dice: random.Random) -> list[Node]:
    """Pods drawn from the trace until half of the GPUs are in use, each on the emptiest of 20 nodes."""
    with open(folder / "nodes.csv") as file:
        nodes = [Node(row["sn"], "a", (int(row["cpu_milli"]), int(row["memory_mib"]), int(row["gpu"])))
                 for row in csv.DictReader(file)]
    with open(folder / "pods.csv") as file:
        sizes = [(int(row["cpu_milli"]), int(row["memory_mib"]), int(row["num_gpu"])) for row in csv.DictReader(file)]
    wanted = sum(node.size[2] for node in nodes) // 2
    number = 0
    while wanted > 0:
        number += 1
        pod = Pod(f"app{number}-0", f"app{number}", dice.choice(sizes))
        if fitting := [node for node in dice.sample(nodes, 20) if node.fits(pod)]:
            max(fitting, key=lambda node: node.left(0) / node.size[0]).pods.append(pod)
            wanted -= pod.size[2]
    return nodes


def plain_greedy(start: list[Node]) -> tuple[float, int]:
    """Fewest pods a core first, largest pod first, onto the fullest node. A receiver stays."""
    nodes = [Node(node.name, node.zone, node.size, list(node.pods)) for node in start if node.pods]
    receivers: set[Node] = set()
    cores, moves = 0.0, 0
    for node in sorted(nodes, key=lambda node: len(node.pods) / node.cores()):
        if node in receivers:
            continue
        taken = []
        for pod in sorted(node.pods, key=lambda pod: (pod.size[2], pod.size[0]), reverse=True):
            fitting = [other for other in nodes if other is not node and other.fits(pod, TARGET)]
            if not fitting:
                break
            taken.append(min(fitting, key=lambda other: (other not in receivers, other.left(0, TARGET))))
            taken[-1].pods.append(pod)
        if len(taken) < len(node.pods):
            for other in taken:
                other.pods.pop()
            continue
        receivers.update(taken)
        nodes.remove(node)
        cores, moves = cores + node.cores(), moves + len(taken)
    return cores, moves


def fewest_moves(node: Node, pod: Pod) -> int:
    """No fewer will do, even if every pod that leaves finds a place."""
    fewest = 0
    if any(other.size[2] >= pod.size[2] for other in node.pods):
        return len(node.pods) + 1000  # That one would take the room that it gives.
    for i in range(3):
        lacking = pod.size[i] - node.left(i)
        sizes = sorted((other.size[i] for other in node.pods), reverse=True)
        fewest = max(fewest, next(count for count in range(len(sizes) + 1) if sum(sizes[:count]) >= lacking))
    return fewest


def compare_on_trace(binary: str, folder: Path, seeds: int) -> None:
    for seed in range(1, seeds + 1):
        nodes = traced_cluster(folder, random.Random(seed))
        report, seconds = plan(binary, "ConsolidateNodes", nodes, [])
        cores, moves = plain_greedy(nodes)
        again, _ = plan(binary, "ConsolidateNodes", after(nodes, report), [])
        print(f"seed {seed}: {cores_freed(report):.0f} cores by {len(report['moves'])} moves in {seconds:.1f} s; "
              f"a plain greedy {cores:.0f} by {moves}; planning again gives {len(again['moves'])} moves")
        size = (64000, 262144, 8)
        large = [node for node in nodes if all(node.size[i] >= size[i] for i in range(3))]
        least = sorted(fewest_moves(node, Pod("", "", size)) for node in large)
        # Fifty more than there is room for.
        pending = [Pod(f"large-{i}", "", size) for i in range(least.count(0) + 50)]
        report, seconds = plan(binary, "MakeRoomForPendingPods", nodes, pending)
        helped = sum("node" in pod for pod in report["pendingPods"])
        print(f"seed {seed}: room for {helped} of 50 by {len(report['moves'])} moves in {seconds:.1f} s; "
              f"at least {sum(least[:len(pending)])} are needed", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--nodes", type=int, default=9, help="of each small cluster")
    parser.add_argument("--seconds", type=int, default=30, help="for each call of CBC")
    parser.add_argument("--trace", type=Path, help="a folder with nodes.csv and pods.csv, in place of small clusters")
    options = parser.parse_args()
    if options.trace:
        compare_on_trace(options.binary, options.trace, options.seeds)
    else:
        compare_with_solver(options.binary, options.nodes, options.seeds, options.seconds)


if __name__ == "__main__":
    main()
