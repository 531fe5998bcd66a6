"""The README's chart: a large world, and characters with cold and warm caches."""

from html import escape

from .results import figure

OWN = {"Hierarchy": "sloth Hierarchy", "Pose": "sloth Pose", "nodes": "sloth Transform"}
OTHERS = {"array": "hand-written array", "deferred": "deferred nodes", "Filament": "Filament"}
# Each row has a heading, the unit with its size in nanoseconds, and two panels.
ROWS = [("A world of 100,000 nodes: move some, and copy out what changed", "µs a frame", "step", 1000,
         {"sparse": "1% moving", "moving_10": "10% moving"}),
        ("100 characters of 64 joints: set every joint, and copy out every matrix", "ns a joint", "node", 1,
         {"crowd_cold": "cold caches, as in a real frame", "crowd": "warm caches"})]
WIDTH, PANEL, LABEL, BAR, LINE = 800, 394, 132, 200, 22


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}"{style}>{escape(words)}</text>'


def panel(x, y, title, bars, longest):
    parts = [text(x + LABEL + 6, y, title, ' fill="#57606a"')]
    for i, (value, contender) in enumerate(bars):
        top, width = y + 8 + i * LINE, BAR * value / longest
        colour = "#2e8b57" if contender in OWN else "#a8b0b8"
        parts += [text(x + LABEL, top + 13, {**OWN, **OTHERS}[contender], ' text-anchor="end"'),
                  f'<rect x="{x + LABEL + 6}" y="{top}" width="{width:.1f}" height="17" fill="{colour}"/>',
                  text(x + LABEL + 11 + width, top + 13, figure(value))]
    return parts


def chart(results):
    """Panels with no figures are left out. Gives None if that is all of them."""
    parts, y = [], 0
    for heading, unit, measure, size, titles in ROWS:
        panels = {title: sorted((value / size, c) for c in {**OWN, **OTHERS} if (value := results.best(w, c, measure)))
                  for w, title in titles.items()}
        panels = {title: bars for title, bars in panels.items() if bars}
        if not panels:
            continue
        parts.append(text(12, y + 26, heading, ' font-weight="bold" font-size="14"'))
        for i, (title, bars) in enumerate(panels.items()):
            parts += panel(6 + i * PANEL, y + 50, f"{title}: {unit}", bars, bars[-1][0])
        y += 62 + LINE * max(map(len, panels.values()))
    if not parts:
        return None
    parts.append(text(12, y + 18, "Shorter is faster. Each panel has its own scale.", ' fill="#57606a"'))
    size = f'width="{WIDTH}" height="{y + 30}"'
    return (f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">\n'
            f'<rect {size} fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")
