"""The manual's two charts, as SVG."""

from html import escape
from math import ceil, floor, log2

from .laziness import AXES, CACHES, CENTRE, sweep
from .markdown import figure

WIDTH = 800
GREEN, GREY = "#2e8b57", "#57606a"
LOWER_BOUNDS = "The times of eager and deferred nodes are lower bounds: they borrow sloth's kernel and check nothing."


def text(x, y, words, anchor="start", colour="black", style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}"{style}>{escape(words)}</text>'


def heading(y, words):
    return text(12, y, words, style=' font-weight="bold" font-size="14"')


def box(x, y, width, height, colour):
    return f'<rect x="{x:.0f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def svg(height, parts):
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">\n'
            + "\n".join([box(0, 0, WIDTH, height, "white")] + parts) + "\n</svg>\n")


# ---- Where laziness wins

# Each rival's name, colour and dashes. The dashes tell the lines apart where they meet, and without colour.
LINES = {"typical": ("the typical class", "#111827", "none"), "eager": ("eager nodes", "#c2410c", "7 3"),
         "deferred": ("deferred nodes", "#1d4ed8", "2 2")}
PLOT_WIDTH, PLOT_HEIGHT = 226, 170


def polyline(points, rival):
    _, colour, dashes = LINES[rival]
    return f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"/>'


def plot(x, y, axis, lines, low, high):
    """Both scales are logarithmic. `lines` has each rival's (value, ratio) pairs. The ratios run from 2^low to 2^high."""
    values = [value for value, _ in lines["eager"]]

    def across(value):
        return x + 16 + (PLOT_WIDTH - 32) * log2(value / values[0]) / log2(values[-1] / values[0])

    def down(ratio):
        return y + PLOT_HEIGHT * (high - log2(ratio)) / (high - low)

    parts = [box(x, y, PLOT_WIDTH, PLOT_HEIGHT, "#f1f2f4"), box(x, y, PLOT_WIDTH, down(1) - y, "#e3f3e9")]
    for power in range(low, high + 1):
        parts += [box(x, down(2 ** power) - 0.5, PLOT_WIDTH, 1, GREY if power == 0 else "white"),
                  text(x - 4, down(2 ** power) + 4, f"{2 ** power:g}", "end", GREY, ' font-size="11"')]
    parts += [text(across(v), y + PLOT_HEIGHT + 15, axis.tick.format(v), "middle", GREY, ' font-size="11"') for v in values]
    parts.append(text(x + PLOT_WIDTH / 2, y + PLOT_HEIGHT + 32, axis.title, "middle"))
    for rival, line in lines.items():
        points = [(f"{across(value):.1f}", f"{down(ratio):.1f}") for value, ratio in line]
        parts.append(polyline(points, rival))
        parts += [f'<circle cx="{cx}" cy="{cy}" r="3" fill="{LINES[rival][1]}"/>' for cx, cy in points]
    return parts


def laziness_chart(results):
    plots = {(row, column): {rival: [(value, results.ratio(workload + suffix, "nodes", rival))
                                     for value, workload in sweep(results, column)] for rival in LINES}
             for row, suffix in enumerate(CACHES.values()) for column in range(len(AXES))}
    powers = [log2(ratio) for lines in plots.values() for line in lines.values() for _, ratio in line]
    low, high = min(floor(min(powers)), -1), max(ceil(max(powers)), 1)

    parts = [heading(24, "How many times as fast lazy nodes are"),
             text(12, 44, "sloth wins in the green area, and the other design in the grey.", colour=GREY)]
    for i, (rival, (words, colour, _)) in enumerate(LINES.items()):
        parts += [polyline([(584, 20 + 19 * i), (611, 20 + 19 * i)], rival), text(617, 24 + 19 * i, f"against {words}", colour=colour)]
    parts += [heading(76 + 245 * row, f"{caches.capitalize()} caches") for row, caches in enumerate(CACHES)]
    for (row, column), lines in plots.items():
        parts += plot(42 + 260 * column, 88 + 245 * row, AXES[column], lines, low, high)
    parts.append(text(12, 562, f"Each panel varies one thing. The others stay at 1 write per read, depth {CENTRE[1]} and 100% read.", colour=GREY))
    parts.append(text(12, 580, LOWER_BOUNDS, colour=GREY))
    return svg(592, parts)


# ---- sloth and its rivals

OWN = {"Hierarchy": "sloth Hierarchy", "Skeleton": "sloth Skeleton", "Pose": "sloth Pose", "nodes": "sloth Transform"}
OTHERS = {"array": "hand-written array", "array_tuned": "tuned array", "typical": "typical class",
          "deferred": "deferred nodes", "eager": "eager nodes", "Filament": "Filament"}
# Each row has a heading, the unit with its size in nanoseconds, and two panels.
ROWS = [("A world of 100,000 nodes: move 1% of them, and copy out what changed", "µs a frame", "step", 1000,
         {"sparse": "warm caches", "sparse_cold": "cold caches"}),
        ("100 characters of 64 joints: set every joint, and copy out every matrix", "ns a joint", "node", 1,
         {"crowd": "warm caches", "crowd_cold": "cold caches"})]
PANEL, LABEL, BAR, LINE = 394, 132, 200, 22


def panel(x, y, title, bars):
    """`bars` has (time, contender), in rising order."""
    parts = [text(x + 20, y, title, colour=GREY)]
    for i, (value, contender) in enumerate(bars):
        top, width = y + 8 + i * LINE, BAR * value / bars[-1][0]
        parts += [text(x + LABEL, top + 13, {**OWN, **OTHERS}[contender], "end"),
                  box(x + LABEL + 6, top, width, 17, GREEN if contender in OWN else "#a8b0b8"),
                  text(x + LABEL + 11 + width, top + 13, figure(value))]
    return parts


def rivals_chart(results):
    parts, y = [], 0
    for words, unit, measure, size, titles in ROWS:
        parts.append(heading(y + 26, words))
        for i, (workload, title) in enumerate(titles.items()):
            bars = sorted((value / size, c) for c in {**OWN, **OTHERS} if (value := results.best(workload, c, measure)))
            parts += panel(6 + i * PANEL, y + 50, f"{title}: {unit}", bars)
        y += 62 + LINE * len(bars)
    parts.append(text(12, y + 18, "Shorter is faster. Each panel has its own scale.", colour=GREY))
    parts.append(text(12, y + 36, LOWER_BOUNDS, colour=GREY))
    return svg(y + 48, parts)
