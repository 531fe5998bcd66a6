"""Figures, paragraphs and tables that read well both as Markdown and in a terminal."""

import textwrap


def figure(value):
    """Two significant digits, with no exponent."""
    if value is None:
        return ""
    if value == 0:
        return "0"
    rounded = f"{value:.1e}"
    return f"{float(rounded):,.{max(0, 1 - int(rounded.split('e')[1]))}f}"


def paragraph(text):
    return textwrap.fill(text, 110) + "\n"


def table(heads, rows):
    """Each row is a label and its figures. A row or column with no figure, as after a filtered run, is left out."""
    def text(cell):
        return cell.replace("|", "\\|") if isinstance(cell, str) else figure(cell)

    rows = [row for row in rows if any(cell is not None for cell in row[1:])]
    if not rows:
        return ""
    kept = [i for i in range(len(heads)) if any(row[i] is not None for row in rows)]
    cells = [[heads[i] for i in kept]] + [[text(row[i]) for i in kept] for row in rows]
    widths = [max(4, *map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]])
    return "".join("| " + " | ".join(c.rjust(w) if i else c.ljust(w) for i, (c, w) in enumerate(zip(row, widths))) + " |\n"
                   for row in cells)
