"""Drives examples/tuned.rs over a folder of evaluation sets, with that folder's own scorer."""

import argparse
import importlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Engine = Callable[[list[Row], list[Row]], list[Row]]
ROOT = Path(__file__).resolve().parent.parent
SIGNALS = ROOT / "crates/core/src/route/signals.rs"
TUNING = ROOT / "crates/index/src/tuning.rs"
BUILD = ["cargo", "build", "--release", "--features=unstable", "--example=tuned", "--bin=asf"]
CONTEXT = ("query", "stack", "last_reply", "loaded", "usage", "path", "command")


def table_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def table_head(*cells: str) -> None:
    print()
    table_row(*cells)
    print("|---" * len(cells) + "|")


def constants() -> dict[str, float]:
    """The constants of tuning.rs."""
    rows = re.findall(r"(\w+): \w+ = (-?[\d.]+);", TUNING.read_text(encoding="utf-8"))
    return {name: float(value) for name, value in rows}


def weights(table: str) -> dict[str, float]:
    """The signals of a table in signals.rs, in order."""
    rows = SIGNALS.read_text(encoding="utf-8").split(f"pub const {table}")[1].split("\n];")[0]
    return {name: float(weight) for name, weight in re.findall(r'Signal\("([^"]+)", (-?[\d.]+),', rows)}


class Harness:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("data", type=Path, help="the folder with score.py")
        parser.add_argument("--built", type=Path, nargs=2, metavar=("TUNED", "ASF"), help="skip the release build")
        self.args = parser.parse_args()
        if not self.args.built:
            subprocess.run(BUILD, cwd=ROOT, check=True)
        built = self.args.built or [ROOT / "target/release/examples/tuned", ROOT / "target/release/asf"]
        self.tuned, self.asf = (path.resolve() for path in built)
        self.data: Path = self.args.data
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(self.data))
        self.scorer: Any = importlib.import_module("score")
        self.read: Callable[[Path], list[Row]] = cache(self.scorer.read)
        self.stack = cache(self._stack)
        self.scratch = tempfile.TemporaryDirectory()

    def route(
        self, catalog: list[Row], queries: list[Row], tuning: Row, own: Collection[str] = (), signals: bool = False
    ) -> list[Row]:
        """The answer to each query. The skills in `own` lie in the project's folder."""
        folder = self._folder(catalog, own)
        common = {"project_folder": str(folder / "project"), "signals": signals}
        lines = [json.dumps({key: query[key] for key in CONTEXT if key in query} | common) for query in queries]
        distinct = dict.fromkeys(lines)
        env = {"HOME": str(folder), "ASF_TUNING": json.dumps(tuning)}
        output = subprocess.check_output([self.tuned, folder], input="\n".join(distinct), env=env, text=True)
        answers = dict(zip(distinct, map(json.loads, output.split("\n")[:-1]), strict=True))
        return [answers[line] for line in lines]

    def engine(self, tuning: Row) -> Engine:
        """An engine as score.py takes it."""

        def route(catalog: list[Row], queries: list[Row]) -> list[Row]:
            answers = self.route(catalog, queries, tuning)
            lists = ("ranking", "bundle", "plan")
            return [{key: [item["id"] for item in answer[key]] for key in lists} for answer in answers]

        return route

    def _folder(self, catalog: list[Row], own: Collection[str]) -> Path:
        """Each catalog is written out once."""
        folder = Path(self.scratch.name, str(hash(tuple(row.get("text") or json.dumps(row) for row in catalog))))
        if not folder.exists():
            self.scorer.write_catalog([row for row in catalog if row.get("id") not in own], folder)
            self.scorer.write_catalog([row for row in catalog if row.get("id") in own], folder / "project")
        return folder

    def _stack(self, name: str) -> list[str]:
        """What asf finds in the stand-in for a project."""
        files = next(row["files"] for row in self.read(self.data / "projects.jsonl.gz") if row["name"] == name)
        with tempfile.TemporaryDirectory() as home:
            for path, text in (files | {".git/HEAD": ""}).items():
                Path(home, name, path).parent.mkdir(parents=True, exist_ok=True)
                Path(home, name, path).write_text(text)
            self.scorer.write_catalog([{"id": "x", "text": "Any skill."}], Path(home, ".claude/skills"))
            command = [self.asf, "query", "x", "--explain", "--host", "claude"]
            output = subprocess.check_output(command, cwd=Path(home, name), env={"HOME": home}, text=True)
        found = re.search(r"^Project's stack: (.*)", output, re.MULTILINE)
        return found[1].split(", ") if found else []
