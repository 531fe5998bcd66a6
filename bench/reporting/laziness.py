"""The first section: lazy nodes against the typical class, eager nodes and deferred nodes."""

import re
from collections import namedtuple

from .markdown import table

RIVALS = ["typical", "eager", "deferred"]
CACHES = {"warm": "", "cold": "_cold"}

# A sweep's name holds three numbers. Each axis varies one of them, and keeps the centre's values for the other two.
Axis = namedtuple("Axis", "title tick row")
AXES = [Axis("writes per read", "{:g}", "{:g} writes per read"), Axis("depth", "{:g}", "depth {:g}"),
        Axis("share of the nodes read", "{:.0%}", "{:.0%} read")]
CENTRE = (1, 4, 1)


def sweep(results, axis):
    """The (value, workload) pairs along one axis, in rising order."""
    points = []
    for workload in {name.removesuffix("_cold") for name in results.workloads("sweep_")}:
        numbers = [float(number) for number in re.fullmatch("sweep_w(.*)_d(.*)_r(.*)", workload).groups()]
        if all(numbers[i] == CENTRE[i] for i in range(len(AXES)) if i != axis):
            points.append((numbers[axis], workload))
    return sorted(points)


def laziness(results):
    def cells(workload, rivals, mode=""):
        return [results.ratio(workload + suffix, "nodes" + mode, rival + mode) for rival in rivals for suffix in CACHES.values()]

    workloads = {"`hand`": "hand", "`ik`": "ik", "sweep: the centre": "sweep_w{}_d{}_r{}".format(*CENTRE)}
    for i, axis in enumerate(AXES):
        workloads |= {"sweep: " + axis.row.format(value): workload for value, workload in sweep(results, i) if value != CENTRE[i]}
    rows = [["`crowd`"] + cells("crowd", RIVALS), ["`crowd`, three setters"] + cells("crowd", RIVALS, "/three_setters")]
    rows += [[words] + cells(workload, RIVALS) for words, workload in workloads.items()]
    variants = {"the typical class, in its faster build": "typical",
                "the same, built with default flags as sloth is": "typical/plain_default",
                "the same, writing its local matrix directly, in its faster build": "typical_direct"}
    return [table(["lazy nodes, times as fast as"] + [f"{rival}, {caches}" for rival in RIVALS for caches in CACHES], rows),
            table(["lazy nodes on `crowd`, times as fast as", *CACHES],
                  [[words] + cells("crowd", [rival]) for words, rival in variants.items()])]
