#!/usr/bin/env python3
"""Measures the time and peak memory of ingest, query and validate on a catalog and on one ten times as large."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RUNS = 3
SIZES = (1_000, 10_000)
TASK = "run `step-0` to build the release"


def run(command: list[str | Path], home: Path) -> tuple[float, float]:
    """Milliseconds and megabytes. A child starts from this process's size, about 12 MB."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, env={"HOME": str(home)}, cwd=home, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0 and not (child.returncode == 1 and "validate" in command):
        raise SystemExit(f"{command} exited with {child.returncode}")
    return 1000 * (time.perf_counter() - started), usage.ru_maxrss * 1024 / 1e6


def write_graph(file: Path, size: int, needs: Callable[[int], int]) -> Path:
    with file.open("w", encoding="utf-8") as out:
        for number in range(size):
            needed = [f"step-{needs(number)}"] if number != needs(number) < size else []
            description = f"Runs stage {number}. Use when a release is built."
            manifest = {"id": f"step-{number}", "description": description, "graph": {"depends_on": needed}}
            print(json.dumps(manifest), file=out)
    return file


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("asf", "small", "large"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        catalogs = {
            "skills": [args.small, args.large],
            "chain": [write_graph(home / f"chain-{size}.jsonl", size, lambda number: number + 1) for size in SIZES],
            "hub": [write_graph(home / f"hub-{size}.jsonl", size, lambda _: 1) for size in SIZES],
        }
        for name, sources in catalogs.items():
            for source in sources:
                commands: list[list[str | Path]] = [
                    ["ingest", source, "--out", f"index-{source.name}"],
                    ["query", TASK, "--index-dir", f"index-{source.name}", "--json"],
                    ["validate", source, "--json"],
                ]
                cells = []
                for command in commands:
                    times, sizes = zip(*(run([args.asf, *command], home) for _ in range(RUNS)), strict=True)
                    cells.append(f"{command[0]} {statistics.median(times):.0f} ms, {max(sizes):.0f} MB")
                print(f"growth, {name}, {source.name}: {'; '.join(cells)}")


if __name__ == "__main__":
    main()
