"""The README's table: sloth against what a user would pick instead."""

from .markdown import figure, paragraph, table

RIVALS = {"typical": "a typical class", "eager": "eager nodes", "Filament": "Filament"}
ROWS = [("`Transform`: animate 100 characters of 64 joints", "crowd", "nodes"),
        ("`Pose`: the same characters", "crowd", "Pose"),
        ("`Hierarchy`: move 1% of 100,000 nodes", "sparse", "Hierarchy")]


def headline(results):
    def cell(workload, who, rival):
        ratios = [results.ratio(workload + suffix, who, rival) for suffix in ("", "_cold")]
        return None if None in ratios else " / ".join(f"{figure(ratio)}×" for ratio in ratios)

    rows = [[words] + [cell(workload, who, rival) for rival in RIVALS] for words, workload, who in ROWS]
    return (table(["Speed with warm / cold caches, against", *RIVALS.values()], rows) + "\n"
            + paragraph("Each figure is for a frame that writes to the nodes and copies out the world matrices that changed. The "
                        "typical class has GLM, a dirty flag and `translate * mat4_cast * scale`. Eager nodes recompute their "
                        "subtree at every write."))
