#!/usr/bin/env python3
"""Prints the tables of a saved run, or publishes it."""

import argparse
import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from reporting.pages import publish
from reporting.results import Results
from reporting.tables import SECTIONS, printed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path, help="the file that --benchmark_out named, such as build/bench.json")
    parser.add_argument("--publish", action="store_true", help="rewrite the figures and charts in the manual and the README instead")
    args = parser.parse_args()
    try:
        results = Results(json.loads(args.json.read_text(encoding="utf-8", errors="replace")))
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{args.json}: cannot read the output of sloth_bench from it: {error}")
    if args.publish:
        publish(results)
    else:
        print(printed(results, SECTIONS))


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"report.py: {error}")
