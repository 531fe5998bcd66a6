"""The JSON of sloth_bench, reduced to one figure for each benchmark."""

from collections import defaultdict
from statistics import fmean


def middle_mean(values):
    """The mean of the middle half. Unlike the minimum or the median, it does not jump when the machine changes speed."""
    quarter = (len(values) + 1) // 4
    return fmean(sorted(values)[quarter:len(values) - quarter])


class Results:
    def __init__(self, report):
        self.context = report["context"]
        self.wrong = sorted({run["run_name"] for run in report["benchmarks"] if run.get("error_occurred")})
        self.runs = defaultdict(list)
        for run in report["benchmarks"]:
            if run["run_type"] != "iteration" or run["run_name"] in self.wrong:
                continue
            name = run["run_name"].split("/")
            by_wall = "real_time" in name[3:] or "manual_time" in name[3:]
            step = run["real_time" if by_wall else "cpu_time"] * {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[run["time_unit"]]
            measures = {"step": step, "node": step / run["nodes"], "allocations": run.get("allocations", 0)}
            if "bytes" in run:
                measures |= {"bytes": run["bytes"] / run["nodes"], "megabytes": run["bytes"] / 1e6}
            self.runs[tuple(name[:3])].append(measures)

    def modes(self, workload, who):
        """The runs of each mode that matches `who`, which is CONTENDER or CONTENDER/START_OF_MODE."""
        contender, _, mode = who.partition("/")
        return [runs for (w, c, m), runs in self.runs.items()
                if (w, c) == (workload, contender) and m.startswith(mode) and (mode or not m.startswith("three_setters"))]

    def best(self, workload, who, measure="node"):
        """The best mode's figure: nanoseconds for a "node" or a "step", "bytes" for a node, or "megabytes" in all."""
        return min((middle_mean([run[measure] for run in runs]) for runs in self.modes(workload, who)
                    if measure in runs[0]), default=None)

    def microseconds(self, workload, who):
        """The time of one step."""
        nanoseconds = self.best(workload, who, "step")
        return nanoseconds and nanoseconds / 1000

    def ratio(self, workload, who, against):
        """How many times as fast `who` is as `against`, or None if either did not run."""
        fast, slow = self.best(workload, who), self.best(workload, against)
        return slow / fast if fast and slow else None

    def most_allocations(self, contenders):
        """The most that any of these contenders allocated in one steady frame."""
        return max((run["allocations"] for (_, c, _), runs in self.runs.items() if c.startswith(contenders) for run in runs),
                   default=None)

    def workloads(self, prefix):
        return sorted({w for w, _, _ in self.runs if w.startswith(prefix)})
