#!/usr/bin/env python3
"""Turns the JSON of sloth_bench into tables of times and ratios, the manual's page or the README's chart."""

import argparse
import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from reporting.chart import chart
from reporting.results import Results
from reporting.tables import sections


def rewritten(page, results):
    """The page with new tables between each `<!-- NAME -->` and the next `<!-- end -->`."""
    if results.wrong:
        raise ValueError(f"{results.wrong[0]} gave wrong results")
    if results.context.get("extent") != "full":
        raise ValueError("it takes a full run, with no filter and without --small")
    for name, tables in sections(results).items():
        place = re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.S)
        if not place:
            raise ValueError(f"the page has no <!-- {name} --> with an <!-- end --> after it")
        page = f"{page[:place.start(1)]}\n{tables}\n{page[place.end(1):]}"
    return page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", help="the file that sloth_bench --benchmark_out wrote")
    parser.add_argument("--chart", metavar="FILE.svg", type=Path, help="draw the chart instead of printing the tables")
    parser.add_argument("--page", metavar="FILE.md", type=Path, help="replace this page's tables instead of printing them")
    args = parser.parse_args()
    try:
        results = Results(args.json)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{args.json}: cannot read the output of sloth_bench from it: {error}")
    if not args.chart and not args.page:
        print("\n".join(tables for tables in sections(results).values() if tables), end="")
        return

    drawing = chart(results)
    if args.chart and not drawing:
        sys.exit(f"{args.json}: the run has none of the chart's workloads")
    try:
        if args.page:
            args.page.write_text(rewritten(args.page.read_text(encoding="utf-8"), results), encoding="utf-8")
        if args.chart:
            args.chart.write_text(drawing, encoding="utf-8")
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")
    except ValueError as error:
        sys.exit(f"{args.page} is unchanged: {error}")


if __name__ == "__main__":
    main()
