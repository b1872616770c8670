#!/usr/bin/env python3
"""Fails if the JSON report of score.py or of replay.py, on stdin, misses a target of a suite that it ran."""

import json
import sys

# The suite, the row, the metric, and its least and greatest acceptable value.
TARGETS: list[tuple[str, str, str, float, float]] = [
    ("skills", "mean", "hit@1", 82, 100),
    ("skills", "mean", "recall@5", 94.5, 100),
    ("skills", "mean", "delivered", 85, 100),
    ("skills", "mean", "silent", 95, 100),
    ("skills", "mean", "off-topic", 0, 14),
    ("tools", "mean", "recall@5", 79, 100),
    ("tools", "mean", "planned", 60, 100),
    ("tools", "mean", "in order", 88, 100),
    ("tools", "mean", "mAP@10", 85, 100),
    ("prompts", "real", "hinted", 42, 100),
    ("prompts", "real", "silent", 88, 100),
    ("prompts", "real", "fair", 62, 100),
    ("prompts", "casual", "hinted", 55, 100),
    ("prompts", "casual", "silent", 87, 100),
    ("prompts", "casual", "fair", 72, 100),
    ("prompts", "unrelated", "silent", 90, 100),
    ("prompts", "real", "described", 97, 100),
    ("prompts", "real", "chars", 0, 60),
    ("prompts", "casual", "described", 92, 100),
    ("prompts", "casual", "chars", 0, 60),
    ("own", "all", "described", 100, 100),
    ("own", "all", "chars", 0, 112),
    ("busy", "all", "described", 95, 100),
    ("busy", "all", "chars", 0, 85),
    ("crowded", "all", "described", 92, 100),
    ("crowded", "all", "lost", 0, 2),
    ("crowded", "all", "chars", 0, 85),
    ("crowded", "all", "hinted", 45, 100),
    ("crowded", "all", "speaks", 0, 22),
]


def main() -> int:
    report = json.load(sys.stdin)
    targets = [target for target in TARGETS if target[0] in report]
    missed = 0
    for suite, row, metric, least, most in targets:
        value = report[suite][row][metric]
        is_met = least <= value <= most
        missed += not is_met
        print(f"{suite} {row} {metric}: {value:.2f}" + ("" if is_met else f", outside {least} to {most}"))
    return 1 if missed or not targets else 0


if __name__ == "__main__":
    sys.exit(main())
