#!/usr/bin/env python3
"""Times bm25s and ratel-ai from Python, beside asf driven through a pipe from the same process."""

import argparse
import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bm25s
import ratel_ai
import Stemmer

Search = Callable[[str], object]
Texts = list[list[str]]


def with_bm25s(skills: Texts) -> Search:
    stemmer = Stemmer.Stemmer("english")

    def tokenize(texts: list[str]) -> object:
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokenize(["\n".join(texts) for texts in skills]), show_progress=False)
    return lambda prompt: index.retrieve(tokenize([prompt]), k=10, show_progress=False)


def with_ratel(skills: Texts) -> Search:
    catalog = ratel_ai.SkillCatalog()

    async def register() -> None:
        await catalog.register(
            ratel_ai.Skill(id=str(number), name=name, description=description, body=body)
            for number, (name, description, body) in enumerate(skills)
        )

    asyncio.run(register())
    return lambda prompt: catalog.search(prompt, 10)


def with_asf(batch: "subprocess.Popen[str]") -> Search:
    def search(prompt: str) -> object:
        assert batch.stdin and batch.stdout
        print(json.dumps({"query": prompt}), file=batch.stdin, flush=True)
        return json.loads(batch.stdout.readline())

    return search


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("asf", "skills", "texts", "prompts"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    skills = json.loads(args.texts.read_text(encoding="utf-8"))
    command = [args.asf, "query", "--batch", "--sources", args.skills]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            command, env={"HOME": home}, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
        ) as asf,
    ):
        engines = {"asf, through a pipe": with_asf(asf), "bm25s": with_bm25s(skills), "ratel-ai": with_ratel(skills)}
        for kind, prompts in json.loads(args.prompts.read_text(encoding="utf-8")).items():
            times: dict[str, list[float]] = {name: [] for name in engines}
            for prompt in prompts[:1000]:
                for name, search in engines.items():
                    started = time.perf_counter()
                    search(prompt)
                    times[name].append(1000 * (time.perf_counter() - started))
            medians = (f"{name} {statistics.median(samples):.3f} ms" for name, samples in times.items())
            print(f"from Python, {kind}, median: {'; '.join(medians)}")


if __name__ == "__main__":
    main()
