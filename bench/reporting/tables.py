"""The sections of the report. Each function fills the block of the same name in docs/benchmarks.md."""

from .costs import GETTERS, costs
from .laziness import laziness
from .markdown import table

NAMES = {"Skeleton": "`Skeleton`", "Pose": "`Pose`", "Hierarchy": "`Hierarchy`", "set_world_poses": "`set_world_poses`",
         "array_tuned": "tuned array"}
LIBRARIES = ["Filament", "Ogre", "OSG"]
OWN = ("sloth", "Skeleton", "Pose", "Hierarchy", "nodes", "heap", "set_world_poses", "cross_fade", "mix_layers")


def compared(results, unit, rows, contenders):
    """A table of times, with a row for each workload and a column for each contender."""
    def time(workload, contender):
        return results.microseconds(workload, contender) if unit.startswith("µs") else results.best(workload, contender)

    return table([unit] + [NAMES.get(c, c) for c in contenders], [[f"`{w}`"] + [time(w, c) for c in contenders] for w in rows])


def frames(results):
    def milliseconds(workload, who):
        """A step is one drawn frame, and every other step has a tick."""
        microseconds = results.microseconds(workload, who)
        return microseconds and 2 * microseconds / 1000

    games, restorers = ["sloth", "by_hand"], ["Hierarchy", "array"]
    rows = [[f"`{w}`, ms"] + [milliseconds(w, who) for who in games] + [results.ratio(w, *games)] for w in ("frame", "frame_cold")]
    rows.append(["memory, MB"] + [results.best("frame", who, "megabytes") for who in games] + [None])
    return [table(["a tick and two drawn frames", "sloth", "by hand", "sloth, times as fast"], rows),
            table(["µs a rollback", "sloth", "array", "sloth, times as fast"],
                  [["`rollback`"] + [results.microseconds("rollback", who) for who in restorers] + [results.ratio("rollback", *restorers)]])]


def worlds(results):
    rows = ["sparse", "sparse_cold", "sparse_churned", "sparse_x10", "moving_10", "moving_100"]
    return [compared(results, "µs a frame", rows,
                     ["Hierarchy", "nodes", "heap", "typical", "deferred", "eager", "array", "array_tuned"] + LIBRARIES)]


def characters(results):
    rows = ["crowd", "crowd_cold"] + results.workloads("rig_") + ["palette", "palette_cold"]
    # Each blend is compared with the GLM code that gives the same result.
    blends = [("`cross_fade`, against a slerp", "cross_fade", "GLM"),
              ("`mix_layers`, against a normalised sum", "mix_layers", "GLM_nlerp"),
              ("`write_palette` between ticks, against a slerp and the array", "Pose", "array")]
    return [compared(results, "ns a joint", rows,
                     ["Skeleton", "Pose", "Hierarchy", "nodes", "heap", "typical", "deferred", "eager", "array"] + LIBRARIES),
            table(["`blend`, ns a joint", "sloth", "GLM", "sloth, times as fast"],
                  [[words, results.best("blend", who), results.best("blend", rival), results.ratio("blend", who, rival)]
                   for words, who, rival in blends if results.best("blend", who)])]


def calls(results):
    everyday = [*GETTERS, "set_world_pose", "look_at", "bodies", "bodies_nested"]
    others = ["clean_read", "ik", "hand", "reparent", "destroy"]
    return [compared(results, "ns a call", everyday, ["set_world_poses", "Hierarchy", "nodes", "GLM"]),
            compared(results, "ns a call", others, ["Pose", "Hierarchy", "nodes", "typical", "deferred", "eager", "array"] + LIBRARIES)]


def threads(results):
    rows = [("`threads`, `Pose`", "threads", "Pose"), ("`threads`, nodes", "threads", "nodes"),
            ("`threads_world`, `Hierarchy`", "threads_world", "Hierarchy")]
    return [table(["two threads", "ns a node", "times as fast as one"],
                  [[words, results.best(w, c + "/threads_2"), results.ratio(w, c + "/threads_2", c + "/threads_1")]
                   for words, w, c in rows])]


def upkeep(results):
    def size(who):
        exact = results.best("build", who, "bytes")
        return exact and f"{exact:.0f}"

    rows = [("`Hierarchy`", "Hierarchy", "Hierarchy"), ("nodes and a tracker", "nodes", "nodes"), ("asking each node `is_dirty`", "", "scan")]
    allocations = results.most_allocations(OWN)
    return [table(["storage", "`build`, bytes a node", "`build`, ns a node", "`idle`, ns a frame"],
                  [[words, size(built), results.best("build", built), results.best("idle", idle, "step")] for words, built, idle in rows]),
            allocations is not None and f"The most allocations that sloth made in a steady frame of any workload: {allocations:g}.\n"]


class Section:
    def __init__(self, title, blocks):
        self.title, self.blocks, self.name = title, blocks, blocks.__name__

    def text(self, results):
        return "\n".join(block for block in self.blocks(results) if block)


SECTIONS = [Section("Eager or lazy?", laziness), Section("A whole frame", frames), Section("A large world", worlds), Section("Characters", characters),
            Section("Single calls", calls), Section("What each case costs", costs), Section("Threads", threads),
            Section("Memory and idle frames", upkeep)]


def printed(results, sections):
    return "\n".join(f"## {section.title}\n\n{text}" for section in sections if (text := section.text(results)))
