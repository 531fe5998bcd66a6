#!/usr/bin/env python3
"""Runs sloth_bench with a progress line, and prints its tables: eager against lazy first."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
from reporting.pages import publish
from reporting.results import Results
from reporting.tables import SECTIONS, printed

LAZINESS = "^(sweep_.*|crowd|crowd_cold|hand|ik)/"


def show_progress(title, lines, names):
    """Keeps one status line up to date on a terminal. In a log it prints a line for each tenth of the run."""
    start, done, tenths, known = time.monotonic(), 0, -1, set(names)
    for line in lines:
        name = line.partition(" ")[0]
        if name not in known:
            continue
        done += 1
        status = f"Measuring {title}: {min(done / len(names), 1):.0%} after {time.monotonic() - start:.0f} s"
        if sys.stderr.isatty():
            print(f"\r{status}, at {name.partition('/')[0]}\x1b[K", end="", file=sys.stderr, flush=True)
        elif 10 * done // len(names) > tenths:
            tenths = 10 * done // len(names)
            print(status, file=sys.stderr, flush=True)
    print(file=sys.stderr)


def measure(title, command):
    """Returns Google Benchmark's report. Exits if the program fails, which has then printed the reason."""
    listing = subprocess.run(command + ["--benchmark_list_tests"], stdout=subprocess.PIPE, text=True, errors="replace")
    if listing.returncode != 0:
        sys.exit(1)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "report.json")
        with subprocess.Popen(command + [f"--benchmark_out={out}"], stdout=subprocess.PIPE, text=True, errors="replace") as run:
            show_progress(title, run.stdout, listing.stdout.splitlines())
        if run.returncode != 0:
            sys.exit(f"sloth_bench failed, with status {run.returncode}")
        return json.loads(out.read_text(encoding="utf-8", errors="replace"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other arguments go to the program: models, --rounds=N and Google Benchmark's flags.")
    parser.add_argument("program", help="the path of sloth_bench")
    parser.add_argument("--small", action="store_true", help="only check every result, on small scenes")
    parser.add_argument("--publish", action="store_true", help="also rewrite the figures and charts in the manual and the README")
    parser.add_argument("--benchmark_filter", metavar="REGEX", help="run only the WORKLOAD/CONTENDER/MODE that match")
    parser.add_argument("--benchmark_out", metavar="FILE", type=Path, help="save the run, for report.py")
    args, others = parser.parse_known_args()
    full = not args.small and not args.benchmark_filter
    if args.publish and not full:
        parser.error("--publish takes a full run, with no filter and without --small")

    command = [args.program, *others, *["--small"] * args.small, "--benchmark_format=console", "--benchmark_color=false"]
    first, *rest = SECTIONS
    parts = [("eager against lazy", LAZINESS, [first]), ("the rest", "-" + LAZINESS, rest)]
    if args.benchmark_filter:
        parts = [("what matches", args.benchmark_filter, SECTIONS)]
    runs = []
    for title, pattern, sections in parts:
        report = measure(title, command + [f"--benchmark_filter={pattern}"])
        runs = report["benchmarks"] = runs + report["benchmarks"]
        report["context"]["extent"] = "full" if full else "partial"
        results = Results(report)
        print(printed(results, sections), flush=True)
    if args.small:
        print("Every result is right. On these small scenes the times mean nothing.")
    elif report["context"].get("cpu_scaling_enabled"):
        print("This processor changes its speed with the load, which adds noise.")
    if args.benchmark_out:
        args.benchmark_out.write_text(json.dumps(report), encoding="utf-8")
    if args.publish:
        publish(results)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"measure.py: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
