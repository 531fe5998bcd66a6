#!/usr/bin/env python3
"""Writes all of sloth as one header, by putting each file in the place of its #include line.

usage: single_header.py OUTPUT
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "sloth"
# It has no guard, and stops the compiler by including files that do not exist.
REQUIREMENTS = HEADERS / "detail" / "requirements.hpp"


class Expansion:
    def __init__(self):
        self.lines = []
        self.seen = set()
        self.kernels = None  # The file name that SLOTH_DETAIL_KERNELS stands for at this point.
        self.open_conditions = 0

    def add(self, path):
        lines = path.read_text(encoding="ascii").splitlines()
        if "#pragma once" in lines or path == REQUIREMENTS:
            if path in self.seen:
                return
            # Its one copy would be missing wherever the condition is false.
            if self.open_conditions:
                sys.exit(f"{path} is first included inside an #if. Include it outside, and move the #if into it.")
        self.seen.add(path)
        self.lines.append(f"// ---- {path.relative_to(HEADERS.parent).as_posix()}")
        for line in lines:
            if line != "#pragma once":
                self.add_line(line, path)

    def add_line(self, line, path):
        if re.match(r"\s*#\s*if", line):
            self.open_conditions += 1
        elif re.match(r"\s*#\s*endif", line):
            self.open_conditions -= 1
        elif match := re.match(r'#define SLOTH_DETAIL_KERNELS "(.*)"', line):
            self.kernels = match[1]

        match = re.match(r'\s*#\s*include (?:"(.*)"|SLOTH_DETAIL_KERNELS)', line)
        if not match or path == REQUIREMENTS:
            self.lines.append(line)
            return
        included = (path.parent / (match[1] or self.kernels)).resolve()
        if not included.is_file():
            sys.exit(f"{path} includes {included}, which does not exist.")
        self.add(included)


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    expansion = Expansion()
    expansion.add(HEADERS / "sloth.hpp")
    if missed := {*HEADERS.rglob("*.hpp"), *HEADERS.rglob("*.inl")} - expansion.seen:
        sys.exit(f"sloth.hpp does not reach {min(missed)}.")

    notice = ["All of sloth in one file, written by `./run single-header`. It needs C++20 and GLM.", ""]
    notice += (ROOT / "LICENSE").read_text(encoding="ascii").splitlines()
    lines = [f"// {line}".rstrip() for line in notice] + ["", "#pragma once", ""] + expansion.lines
    output = Path(sys.argv[1])
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes("\n".join(lines + [""]).encode("ascii"))
    print(f"Wrote {output}")


if __name__ == "__main__":
    main()
