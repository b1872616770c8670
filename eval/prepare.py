#!/usr/bin/env python3
"""Lays out the input of the benchmarks and of the word counts, from a folder of public evaluation sets."""

import argparse
import gzip
import json
import random
from pathlib import Path
from typing import Any

CHAT_CHARS = 300
LONG_SET = "skillsbench"
# The scorer mixes these first skills of the pool into every catalog, so the word counts leave them out.
DISTRACTORS = 300


def rows(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_skill(folder: Path, text: str) -> None:
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(text.encode())


def prompts(data: Path) -> dict[str, list[str]]:
    """Every labelled prompt and every real chat turn of chat length, and the long tasks."""
    files = [*sorted(data.glob("skills/*/queries.jsonl.gz")), data / "traffic.jsonl.gz"]
    chat = [row["query"] for file in files for row in rows(file) if len(row["query"]) <= CHAT_CHARS]
    random.Random(0).shuffle(chat)
    return {"chat": chat, "long": [row["query"] for row in rows(data / "skills" / LONG_SET / "queries.jsonl.gz")]}


def vary(text: str, other: str, product: str, rng: random.Random) -> str:
    """A skill for a made-up product: most lines of one real skill, and some of another."""
    head, fence, body = text.partition("\n---")
    head = "\n".join(line for line in head.split("\n") if not line.startswith(("name:", "id:")))
    lines = [line for line in body.split("\n") if rng.random() < 0.8]
    lines += [line for line in other.split("\n") if rng.random() < 0.2]
    return "\n".join([f"{head}\ntriggers: [{product}]{fence}", f"# {product}", *lines])


def unseen_catalog(pool: list[dict[str, Any]]) -> list[dict[str, Any]]:
    labelled = Path(__file__).with_name("unseen.jsonl").read_text(encoding="utf-8").splitlines()
    asked_for = {skill for line in labelled for skill in json.loads(line)["gold"]}
    return pool[:DISTRACTORS] + [row for row in pool[DISTRACTORS:] if row["id"] in asked_for]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with pool.jsonl.gz")
    parser.add_argument("what", help="prompts, pool, background, unseen, or how many varied skills to make")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    if args.what == "prompts":
        args.out.write_text(json.dumps(prompts(args.data)), encoding="utf-8")
        return
    pool = rows(args.data / "pool.jsonl.gz")
    parts = {"pool": pool, "background": pool[DISTRACTORS:]}
    chosen = unseen_catalog(pool) if args.what == "unseen" else parts.get(args.what)
    if chosen:
        for row in chosen:
            write_skill(args.out / row["id"], row["text"])
        return
    rng = random.Random(0)
    for number in range(int(args.what)):
        row = pool[number % len(pool)]
        product = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(5))
        write_skill(args.out / f"{row['id']}-{product}", vary(row["text"], rng.choice(pool)["text"], product, rng))


if __name__ == "__main__":
    main()
