"""The sections of the report. Each is named as its place is marked in docs/benchmarks.md."""

from .laziness import laziness
from .markdown import table

NAMES = {"Skeleton": "`Skeleton`", "Skin": "`Skin`", "Pose": "`Pose`", "Hierarchy": "`Hierarchy`",
         "set_world_poses": "`set_world_poses`", "Hierarchy_callback": "callback", "Hierarchy_in_place": "in place",
         "array_in_place": "array in place", "array_tuned": "tuned array",
         "Pose_capture": "`Pose`", "Hierarchy_capture": "`Hierarchy`", "nodes_capture": "nodes"}
LIBRARIES = ["Filament", "Ogre", "OSG"]
OWN = ("Skeleton", "Skin", "Pose", "Hierarchy", "nodes", "heap", "set_world_poses", "cross_fade", "mix_layers")


def compared(results, unit, rows, contenders, pairs=()):
    """A row for each workload: the contenders' times, and then the ratio of each pair."""
    def name(contender):
        return NAMES.get(contender, contender)

    def entered(workload, contender):
        return "array_sorted" if (workload, contender) == ("shuffled", "array") else contender

    def time(workload, contender):
        if unit != "µs a frame":
            return results.best(workload, entered(workload, contender))
        nanoseconds = results.best(workload, entered(workload, contender), "step")
        return nanoseconds and nanoseconds / 1000

    return table([unit] + [name(c) for c in contenders] + [f"{name(who)} / {name(rival)}" for who, rival in pairs],
                 [[f"`{w}`"] + [time(w, c) for c in contenders] + [results.ratio(w, who, entered(w, rival)) for who, rival in pairs]
                  for w in rows])


def worlds(results):
    rows = ["sparse", "moving_10", "moving_30", "moving_100", "sparse_x10", "moving_10_x10", "moving_100_x10",
            "churned", "churned_10", "churned_100", "shuffled"]
    return [compared(results, "µs a frame", rows,
                     ["Hierarchy", "nodes", "heap", "deferred", "eager", "array", "array_tuned"] + LIBRARIES),
            compared(results, "times as fast", rows, [],
                     [("Hierarchy", "array"), ("Hierarchy", "array_tuned"), ("Hierarchy", "Filament"),
                      ("Hierarchy_callback", "array"), ("Hierarchy_in_place", "array_in_place")])]


def characters(results):
    crowds = ["crowd", "crowd_cold", "crowd_x10", "update", "update_cold"] + results.workloads("rig_")
    palettes = ["palette", "palette_cold", "palette_clean", "palette_ticks"]
    return [compared(results, "ns a joint", crowds,
                     ["Skeleton", "Pose", "Hierarchy", "nodes", "heap", "deferred", "eager", "array"] + LIBRARIES),
            compared(results, "times as fast", crowds, [],
                     [("Skeleton", "array"), ("Pose", "array"), ("Hierarchy", "array"), ("nodes", "Filament")]),
            compared(results, "ns a joint", palettes, ["Skeleton", "Pose", "Skin", "array"],
                     [("Skeleton", "array"), ("Pose", "array"), ("Skin", "Pose")])]


def ticks(results):
    # Each is set against the GLM code that gives the same result.
    blends = [("locals: `cross_fade`, against a slerp", "cross_fade", "GLM"),
              ("locals: `mix_layers`, against a normalised sum", "mix_layers", "GLM_nlerp"),
              ("matrices: `Pose::write_palette` with an alpha", "Pose", "array"),
              ("matrices: `interpolate_moving`, `Hierarchy`", "Hierarchy", "array"),
              ("matrices: `interpolate_moving`, nodes", "nodes", "array"),
              ("matrices: `drain_drawn`, `Hierarchy`", "Hierarchy_drawn", "array"),
              ("matrices: `drain_drawn`, nodes", "nodes_drawn", "array")]
    return [table(["`blend`, ns a joint", "sloth", "GLM", "sloth / GLM"],
                  [[words, results.best("blend", who), results.best("blend", rival), results.ratio("blend", who, rival)]
                   for words, who, rival in blends if results.best("blend", who)]),
            compared(results, "µs a frame", ["capture", "capture_sparse"], ["Pose_capture", "Hierarchy_capture", "nodes_capture"])]


def calls(results):
    everyday = ["world_rotation", "inverse_transform_point", "set_world_pose", "look_at"]
    others = ["clean_read", "ik", "hand", "two_bone", "attach", "reparent", "destroy", "teardown", "teardown_children_first"]
    return [compared(results, "ns a call", everyday, ["Hierarchy", "nodes", "GLM"], [("Hierarchy", "GLM"), ("nodes", "GLM")]),
            compared(results, "ns a body", ["bodies", "bodies_nested"], ["set_world_poses", "Hierarchy", "nodes", "GLM"],
                     [("set_world_poses", "GLM")]),
            compared(results, "ns each", others, ["Pose", "Hierarchy", "nodes", "deferred", "eager", "array"] + LIBRARIES)]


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

    rows = [("`Hierarchy`, reserved", "Hierarchy/reserved", "Hierarchy"), ("`Hierarchy`, grown", "Hierarchy/grown", ""),
            ("nodes and a tracker", "nodes", "nodes"), ("asking each node `is_dirty`", "", "scan")]
    allocations = results.most_allocations(OWN)
    return [table(["storage", "`build`, bytes a node", "`build`, ns a node", "`idle`, ns a frame"],
                  [[words, size(built), results.best("build", built), results.best("idle", idle, "step")] for words, built, idle in rows]),
            allocations is not None and f"The most allocations that sloth made in a steady frame of any workload: {allocations:g}.\n"]


class Section:
    def __init__(self, title, blocks):
        self.title, self.blocks, self.name = title, blocks, blocks.__name__

    def text(self, results):
        return "\n".join(block for block in self.blocks(results) if block)


SECTIONS = [Section("Eager or lazy?", laziness), Section("A large world", worlds), Section("Characters", characters),
            Section("Blending and fixed ticks", ticks), Section("Single calls", calls), Section("Threads", threads),
            Section("Memory and idle frames", upkeep)]


def printed(results, sections):
    return "\n".join(f"## {section.title}\n\n{text}" for section in sections if (text := section.text(results)))
