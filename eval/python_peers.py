#!/usr/bin/env python3
"""Times asf's Python package, bm25s and ratel-ai in turn on each prompt."""

import argparse
import asyncio
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import asf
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


def with_asf(folder: Path) -> Search:
    router = asf.Router(asf.build_index([], sources=[folder]))
    return lambda prompt: router.find(prompt, sensitivity="normal")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("skills", "texts", "prompts"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    skills = json.loads(args.texts.read_text(encoding="utf-8"))
    engines = {"asf": with_asf(args.skills), "bm25s": with_bm25s(skills), "ratel-ai": with_ratel(skills)}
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
