#!/usr/bin/env python3
"""Turns the JSON of sloth_bench into tables of times and ratios, or into the README's chart."""

import argparse
import json
import sys
from html import escape

RIVALS = ["array", "Filament", "Ogre", "OSG"]
COLUMNS = ["nodes", "Pose", "eager"] + RIVALS
SIZED = ["crowd", "update", "sparse", "clean_read", "ik", "attach", "reparent", "destroy"]


class Times:
    """The least time of each benchmark's repetitions, in nanoseconds per node."""

    def __init__(self, report):
        self.context = report["context"]
        self.least = {}
        for run in report["benchmarks"]:
            if run["run_type"] != "iteration" or run.get("error_occurred"):
                continue
            key = tuple(run["run_name"].split("/")[:3])
            time = run["real_time" if key[0] == "threads" else "cpu_time"] / run["nodes"]
            self.least[key] = min(time, self.least.get(key, time))

    def of(self, workload, contender, mode=None):
        """A contender's best mode, unless one is named. Nodes and eager default to their slower three setters."""
        if mode is None and (workload, contender, "three_setters") in self.least:
            mode = "three_setters"
        found = [t for (w, c, m), t in self.least.items() if (w, c) == (workload, contender) and mode in (None, m)]
        return min(found, default=None)

    def rigs(self):
        return sorted({w for w, _, _ in self.least if w.startswith("rig_")})


def divide(a, b):
    return a / b if a and b else None


def figure(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}" if value >= 0.01 else f"{value:.1e}"


def print_table(heads, rows):
    """Markdown that also reads well in a terminal. Rows without a figure, as after a filtered run, are left out."""
    rows = [[row[0].replace("|", "\\|")] + [c if isinstance(c, str) else figure(c) for c in row[1:]]
            for row in rows if any(isinstance(c, float) for c in row)]
    if not rows:
        return
    widths = [max(len(row[i]) for row in [heads] + rows) for i in range(len(heads))]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    for row in [heads, rule] + rows:
        print("| " + " | ".join(c.rjust(w) if i else c.ljust(w) for i, (c, w) in enumerate(zip(row, widths))) + " |")
    print()


def print_times(times):
    workloads = SIZED + times.rigs() + ["moving_0", "moving_10", "moving_50", "moving_100"]
    print_table(["ns per node"] + COLUMNS, [[w] + [times.of(w, c) for c in COLUMNS] for w in workloads])
    print_table(["update, ns per joint", "kernel"],
                [[m, t] for (w, c, m), t in sorted(times.least.items()) if (w, c) == ("update", "kernel")])


def print_growth(times):
    def growth(workload, contender):
        # Each step of ik recomputes half the chain, so its cost per node is its cost per step over the length.
        return divide(times.of(workload + "_x10", contender), (times.of(workload, contender) or 0) * (10 if workload == "ik" else 1))

    print_table(["growth per node at 10x the size"] + COLUMNS, [[w] + [growth(w, c) for c in COLUMNS] for w in SIZED])


def print_ratios(times):
    def ratio(label, workload, slow, fast, target=None):
        value = divide(times.of(workload, *slow.split("/")), times.of(workload, *fast.split("/")))
        return [label, value, "" if target is None else f"{target:g}", "missed" if value and target and value < target else ""]

    rows = [
        ratio("crowd, three setters: lazy against eager", "crowd", "eager", "nodes", 8),
        ratio("crowd, one setter: lazy against eager", "crowd", "eager/one_setter", "nodes/one_setter"),
        ratio("no hierarchy, one setter: lazy against eager", "flat", "eager/one_setter", "nodes/one_setter"),
        *[ratio(f"{rig}: lazy against eager", rig, "eager", "nodes") for rig in times.rigs()],
        *[ratio(f"{w}: lazy against eager", w, "eager", "nodes") for w in ["sparse", "clean_read", "ik"]],
        ratio("crowd: nodes against Filament", "crowd", "Filament", "nodes", 2),
        ratio("crowd: nodes against Ogre", "crowd", "Ogre", "nodes", 5),
        ratio("crowd: Pose against the array", "crowd", "array", "Pose", 1.5),
        ratio("update: Pose against the array", "update", "array", "Pose", 2),
        ratio("update: the memory floor against Pose", "update", "Pose", "floor"),
        ratio("sparse: the tracker against Filament", "sparse", "Filament", "nodes", 3),
        ratio("a million still nodes: a drain against a scan", "idle", "scan", "nodes", 1000),
        *[ratio(f"{w}: nodes against Filament", w, "Filament", "nodes", target)
          for w, target in [("clean_read", 2), ("ik", 1.5), ("attach", 1), ("reparent", 1), ("destroy", 1)]],
        *[ratio(f"{c}: two threads against one", "threads", f"{c}/threads_1", f"{c}/threads_2") for c in ["nodes", "Pose"]],
    ]
    print_table(["comparison", "times as fast", "target", ""], rows)
    print("{compiler}, {pose_kernels} pose kernels, {node_bytes} bytes a node".format(**times.context))


def chart(times):
    names = {"Pose": "sloth Pose", "nodes": "sloth nodes", "array": "hand-written array", "eager": "eager nodes", "OSG": "OpenSceneGraph"}
    panels = [("crowd", "100 characters, every joint set and read: ns per joint", 1),
              ("sparse", "100,000 nodes, 1% moved, changes copied out: µs per frame", 100)]
    parts, y = [], 0
    for workload, title, unit in panels:
        bars = sorted((times.of(workload, c) * unit, c) for c in COLUMNS if times.of(workload, c))
        y += 30
        parts.append(f'<text x="12" y="{y}" font-weight="bold">{escape(title)} (less is better)</text>')
        y += 10
        for value, contender in bars:
            width = 480 * value / bars[-1][0]
            colour = "#2e8b57" if contender in ("nodes", "Pose") else "#a8b0b8"
            parts.append(f'<text x="150" y="{y + 14}" text-anchor="end">{names.get(contender, contender)}</text>'
                         f'<rect x="158" y="{y}" width="{width:.1f}" height="18" fill="{colour}"/>'
                         f'<text x="{164 + width:.1f}" y="{y + 14}">{figure(value)}</text>')
            y += 24
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{y + 8}" font-family="sans-serif" font-size="13">\n'
            f'<rect width="700" height="{y + 8}" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", help="the file that sloth_bench --benchmark_out wrote")
    parser.add_argument("--chart", metavar="FILE.svg", help="draw the chart instead of printing the tables")
    args = parser.parse_args()
    try:
        with open(args.json, encoding="utf-8", errors="replace") as file:
            times = Times(json.load(file))
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{args.json}: cannot read the output of sloth_bench from it: {error}")
    if args.chart:
        with open(args.chart, "w", encoding="utf-8") as file:
            file.write(chart(times))
    else:
        print_times(times)
        print_growth(times)
        print_ratios(times)


if __name__ == "__main__":
    main()
