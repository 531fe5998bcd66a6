"""sloth against itself: the time of a special case over the time of the plain one."""

from .markdown import table

GETTERS = ["world_rotation", "world_scale", "inverse_transform_point", "inverse_world_matrix"]
WORLDS = ["sparse", "moving_10", "moving_100"]
TREES = {"Hierarchy": "`Hierarchy`", "nodes": "nodes"}


def costs(results):
    def scene_cost(workload, variant, who):
        plain, special = results.best(workload, who), results.best(f"{workload}_{variant}", who)
        return plain and special and special / plain

    def option_cost(workload, who, option):
        return results.ratio(workload, who, who + option)

    scenes = {"mirrored": "a tenth of the nodes mirrored", "shuffled": "created in random order"}
    options = {"_double": "in double", "_mat3x4": "`drain_into` a `mat3x4` buffer", "_callback": "`drain` with a callback"}
    worlds = [[f"{name}, {words}"] + [scene_cost(w, variant, who) for w in WORLDS]
              for variant, words in scenes.items() for who, name in TREES.items()]
    worlds += [[f"`Hierarchy`, {words}"] + [option_cost(w, "Hierarchy", option) for w in WORLDS] for option, words in options.items()]

    shapes = [(shape, who) for shape in ("floor", "sheared") for who in TREES]
    getters = [[f"`{getter}`"] + [scene_cost(getter, shape, who) for shape, who in shapes] for getter in GETTERS]

    others = [["`crowd`: nodes in double, over float", option_cost("crowd", "nodes", "_double")],
              ["`palette`: a `Pose` to `mat3x4`, over `mat4`", option_cost("palette", "Pose", "_mat3x4")]]
    others += [[f"`turn_about_z`: {name} by Euler angles, over `angleAxis`", results.ratio("turn_about_z", f"{who}/angle_axis", f"{who}/euler")]
               for who, name in TREES.items()]

    return [table(["time over the plain world's"] + [f"`{w}`" for w in WORLDS], worlds),
            table(["time over a uniform node's"] + [f"{shape}, {TREES[who]}" for shape, who in shapes], getters),
            table(["other cases", "times as long"], others)]
