"""Lazy nodes against eager and deferred ones."""

import re
from collections import namedtuple

from .markdown import figure, paragraph, table

RIVALS = ["eager", "deferred"]
CACHES = {"warm": "", "cold": "_cold"}

# The sweep varies one of a workload's three numbers, and leaves the others at the centre's.
Axis = namedtuple("Axis", "title tick row")
AXES = [Axis("writes per read", "{:g}", "{:g} writes per read"), Axis("depth", "{:g}", "depth {:g}"),
        Axis("share of the nodes read", "{:.0%}", "{:.0%} read")]
CENTRE = (1, 4, 1)


def sweep(results, axis):
    """The (value, workload) along one axis, in rising order."""
    points = []
    for workload in {name.removesuffix("_cold") for name in results.workloads("sweep_")}:
        numbers = [float(number) for number in re.fullmatch("sweep_w(.*)_d(.*)_r(.*)", workload).groups()]
        if all(numbers[i] == CENTRE[i] for i in range(len(AXES)) if i != axis):
            points.append((numbers[axis], workload))
    return sorted(points)


def verdict(results):
    """The headline, or nothing if its workloads did not run."""
    ratios = [results.ratio("crowd" + suffix, "nodes", rival) for rival in RIVALS for suffix in CACHES.values()]
    if None in ratios:
        return ""
    return paragraph("On a crowd with every joint animated, lazy nodes are {} times as fast as eager ones with warm caches, "
                     "and {} times with cold. Beside the deferred design, which updates once a frame and is stale in "
                     "between, they run at {} times its speed warm, and {} cold.".format(*map(figure, ratios)))


def laziness(results):
    def cells(workload, mode=""):
        return [results.ratio(workload + suffix, "nodes" + mode, rival + mode) for rival in RIVALS for suffix in CACHES.values()]

    rows = [["`crowd`"] + cells("crowd"), ["`crowd`, three setters"] + cells("crowd", "/three_setters"),
            ["`hand`"] + cells("hand"), ["`ik`"] + cells("ik"), ["sweep: the centre"] + cells("sweep_w{}_d{}_r{}".format(*CENTRE))]
    for i, axis in enumerate(AXES):
        rows += [["sweep: " + axis.row.format(value)] + cells(workload) for value, workload in sweep(results, i) if value != CENTRE[i]]
    figures = table(["lazy nodes, times as fast as"] + [f"{rival}, {caches}" for rival in RIVALS for caches in CACHES], rows)
    legend = paragraph("Above 1 laziness wins, and below 1 the other design does. At the sweep's centre, every node is written once "
                       f"and read once in a frame, in chains {CENTRE[1]} deep. Its other rows each change one of the three.")
    return [verdict(results), figures, figures and legend]
