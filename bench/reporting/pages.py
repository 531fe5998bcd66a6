"""Puts a run's figures into the manual."""

import re
from pathlib import Path

from .charts import laziness_chart, rivals_chart
from .headline import headline
from .tables import SECTIONS

ROOT = Path(__file__).resolve().parents[2]


def rewritten(path, blocks):
    """The page with new text between each `<!-- NAME -->` and the next `<!-- end -->`."""
    page = (ROOT / path).read_text(encoding="utf-8")
    for name, text in blocks.items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.S)
        if not place:
            raise ValueError(f"{path} has no <!-- {name} --> with an <!-- end --> after it")
        page = f"{page[:place.start(1)]}\n{text}\n{page[place.end(1):]}"
    return page


def publish(results):
    """Raises `ValueError`, and writes nothing, if the run is partial or wrong, or a page lacks a block."""
    if results.wrong:
        raise ValueError(f"{results.wrong[0]} gave wrong results")
    if results.context.get("extent") != "full":
        raise ValueError("publishing takes a full run of ./run bench, with no filter and without --small")
    files = {"README.md": rewritten("README.md", {"headline": headline(results)}),
             "docs/benchmarks.md": rewritten("docs/benchmarks.md", {s.name: s.text(results) for s in SECTIONS}),
             "docs/images/laziness.svg": laziness_chart(results),
             "docs/images/benchmarks.svg": rivals_chart(results)}
    for path, text in files.items():
        (ROOT / path).write_text(text, encoding="utf-8")
    print("Rewrote", ", ".join(files))
