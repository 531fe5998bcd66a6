"""The tables of docs/benchmarks.md, by the names that mark their places there."""

from .results import figure

NAMES = {"Pose": "`Pose`", "Hierarchy": "`Hierarchy`", "array_in_place": "array in place",
         "Hierarchy_callback": "callback"}
RIVALS = ["array", "Filament", "Ogre", "OSG"]
WORLDS = ["sparse", "moving_10", "moving_100", "sparse_x10", "moving_10_x10", "moving_100_x10"]
EDITS = ["attach", "reparent", "destroy"]


def text(cell):
    return cell.replace("|", "\\|") if isinstance(cell, str) else figure(cell)


def whole(count):
    """A count is exact, so it keeps its digits."""
    return None if count is None else f"{count:.0f}"


def markdown(heads, rows):
    """It also reads well in a terminal. Rows and columns with no figure, as after a filtered run, are left out."""
    rows = [row for row in rows if any(cell is not None for cell in row[1:])]
    kept = [i for i in range(len(heads)) if any(row[i] is not None for row in rows)]
    if not rows:
        return ""
    cells = [[heads[i] for i in kept]] + [[text(row[i]) for i in kept] for row in rows]
    widths = [max(4, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]])
    return "".join("| " + " | ".join(c.rjust(w) if i else c.ljust(w) for i, (c, w) in enumerate(zip(row, widths))) + " |\n"
                   for row in cells)


def name(contender):
    return NAMES.get(contender, contender)


def resolve(row, contender):
    """A row is WORKLOAD or WORKLOAD/MODE. In a shuffled world the array is one that was sorted."""
    workload, _, mode = row.partition("/")
    if (workload, contender) == ("shuffled", "array"):
        contender = "array_sorted"
    return workload, f"{contender}/{mode}"


def label(row):
    workload, _, mode = row.partition("/")
    return f"`{workload}`" + (", " + mode.replace("_", " ") if mode else "")


def times(results, unit, rows, contenders):
    def cell(row, contender):
        value = results.best(*resolve(row, contender), "step" if unit == "µs a frame" else "node")
        return value and value / (1000 if unit == "µs a frame" else 1)

    return markdown([unit] + [name(c) for c in contenders], [[label(r)] + [cell(r, c) for c in contenders] for r in rows])


def ratios(results, rows, pairs):
    def head(who, against):
        return "both in place" if who.endswith("in_place") else f"{name(who)} / {name(against)}"

    return markdown(["times as fast"] + [head(*pair) for pair in pairs],
                    [[label(r)] + [results.ratio(*resolve(r, who), resolve(r, against)[1]) for who, against in pairs]
                     for r in rows])


def worlds(results):
    rows = WORLDS + ["shuffled", "churned", "moving_0", "moving_50"]
    return [times(results, "µs a frame", rows, ["Hierarchy", "Hierarchy_callback", "nodes", "heap", "deferred", "eager"] + RIVALS),
            ratios(results, rows, [("Hierarchy", "array"), ("Hierarchy", "Filament"), ("Hierarchy", "nodes"),
                                   ("Hierarchy_callback", "array"),
                                   ("Hierarchy", "array_in_place"), ("Hierarchy_in_place", "array_in_place")])]


def characters(results):
    rows = ["crowd", "crowd/three_setters", "crowd_cold", "crowd_x10", "update", "update_cold", "update_x10", "flat"]
    rows += results.workloads("rig_")
    return [times(results, "ns a joint", rows, ["Pose", "Hierarchy", "nodes", "heap", "deferred", "eager"] + RIVALS + ["floor"]),
            ratios(results, rows, [("Pose", "array"), ("Hierarchy", "array"), ("nodes", "Filament"),
                                   ("nodes", "deferred"), ("nodes", "eager")])]


def blending(results):
    rows = {"GLM": "GLM's `mix` and `slerp`", "cross_fade": "`cross_fade`",
            "GLM_nlerp": "GLM's `mix`, and a normalised sum", "mix_layers": "`mix_layers`, two layers",
            "array": "GLM's `mix` and `slerp`, then the array's matrices",
            "nodes": "`interpolate_moving`, nodes", "Hierarchy": "`interpolate_moving`, `Hierarchy`",
            "Pose": "`Pose::write_palette` with an alpha"}
    return [markdown(["`blend`", "ns a joint", "times as fast as the first"],
                     [[words, results.best("blend", who), None if who == "GLM" else results.ratio("blend", who, "GLM")]
                      for who, words in rows.items()])]


def single_nodes(results):
    rows = ["clean_read", "clean_read_x10", "ik", "ik_x10", "hand"] + EDITS + [edit + "_x10" for edit in EDITS]
    return [times(results, "ns each", rows, ["Pose", "Hierarchy", "nodes", "eager"] + RIVALS),
            ratios(results, rows, [("Hierarchy", "Filament"), ("nodes", "Filament"), ("nodes", "eager"), ("Pose", "nodes")])]


def threads(results):
    rows = [("threads", "Pose"), ("threads", "nodes"), ("threads_world", "Hierarchy")]
    return [markdown(["two threads", "ns a node", "times as fast as one"],
                     [[f"`{w}`, {name(c)}", results.best(w, c + "/threads_2"), results.ratio(w, c + "/threads_2", c + "/threads_1")]
                      for w, c in rows])]


def upkeep(results):
    built = {"Hierarchy/reserved": "`Hierarchy`, reserved", "Hierarchy/grown": "`Hierarchy`, grown", "nodes": "nodes and a tracker"}
    idle = {"Hierarchy": "`Hierarchy`", "nodes": "nodes and a tracker", "scan": "asking each node `is_dirty`"}
    own = {"`Pose`": ["Pose"], "`Hierarchy`": ["Hierarchy", "Hierarchy_callback", "Hierarchy_in_place"], "nodes": ["nodes", "heap"],
           "blending": ["cross_fade", "mix_layers"]}
    return [markdown(["`build`", "bytes a node", "ns a node"],
                     [[words, whole(results.best("build", who, "bytes")), results.best("build", who)] for who, words in built.items()]),
            markdown(["`idle`", "ns a frame"], [[words, results.best("idle", who, "step")] for who, words in idle.items()]),
            markdown(["every steady frame"] + list(own), [["most allocations"] + [results.most_allocations(c) for c in own.values()]])]


def sections(results):
    return {section.__name__: "\n".join(table for table in section(results) if table)
            for section in (worlds, characters, blending, single_nodes, threads, upkeep)}
