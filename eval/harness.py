"""Drives examples/tuned.rs over a folder of evaluation sets, with that folder's own scorer."""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Engine = Callable[[list[Row], list[Row]], list[Row]]
BUILD = ["cargo", "build", "--release", "--no-default-features", "--features=unstable", "--example=tuned"]


class Harness:
    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder with score.py")
        parser.add_argument("--tuned", type=Path, help="a build of examples/tuned.rs (default: build one)")
        args = parser.parse_args()
        root = Path(__file__).resolve().parent.parent
        if not args.tuned:
            subprocess.run(BUILD, cwd=root, check=True)
        self.binary: Path = args.tuned or root / "target/release/examples/tuned"
        self.data: Path = args.data
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(args.data))
        self.scorer: Any = importlib.import_module("score")

    def engine(self, tuning: Row, alter: Callable[[Row], Row] = dict) -> Engine:
        def route(catalog: list[Row], queries: list[Row]) -> list[Row]:
            with tempfile.TemporaryDirectory() as home:
                self.scorer.write_catalog(catalog, Path(home))
                tasks = "".join(json.dumps(query["query"]) + "\n" for query in queries)
                env = {"HOME": home, "ASF_TUNING": json.dumps(tuning)}
                output = subprocess.check_output([self.binary, home], input=tasks, env=env, text=True)
            answers = [alter(json.loads(line)) for line in output.split("\n") if line]
            lists = ("ranking", "bundle", "plan")
            return [answer | {key: [item["id"] for item in answer[key]] for key in lists} for answer in answers]

        return route
