#!/usr/bin/env python3
"""Fails if the scorer's JSON report, on stdin, misses a target."""

import json
import sys

# The suite, the metric, and its least and greatest acceptable mean.
TARGETS = [
    ("skills", "hit@1", 82, 100),
    ("skills", "recall@5", 94.5, 100),
    ("skills", "delivered", 89, 100),
    ("skills", "bundle size", 0, 3.5),
    ("skills", "silent", 97, 100),
    ("skills", "off-topic", 0, 12),
    ("tools", "recall@5", 80, 100),
    ("tools", "planned", 60, 100),
    ("tools", "in order", 88, 100),
    ("tools", "mAP@10", 87, 100),
]


def main() -> int:
    report = json.load(sys.stdin)
    missed = 0
    for suite, metric, least, most in TARGETS:
        mean = report[suite]["mean"][metric]
        is_met = least <= mean <= most
        missed += not is_met
        print(f"{suite} {metric}: {mean:.2f}" + ("" if is_met else f", outside {least} to {most}"))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
