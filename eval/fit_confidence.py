#!/usr/bin/env python3
"""Fits `confidence` in crates/core/src/tuning.rs by logistic regression, and shows how it does on a set left out."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from harness import Harness, Row

Floats = NDArray[np.float64]
ALWAYS = {"needed": [-1e9] * 3}
# How much each kind of prompt counts in all. The tasks should get a suggestion.
WEIGHTS = {
    "task": 1.0,
    "task, other size": 0.5,
    "short task": 0.25,
    "tool task": 0.8,
    "talk": 1.0,
    "talk, other size": 1.0,
    "tool talk": 0.3,
    "off-topic": 1.0,
}


@dataclass
class Group:
    source: str
    kind: str
    signals: Floats
    prompts: int


def shortened(queries: list[Row], catalog: list[Row]) -> list[Row]:
    """Labelled prompts are wordier than people, so each is also cut down to a verb and its rarest word."""
    openings = {row["id"]: set(re.findall("[a-z]{3,}", row["text"][:600].lower())) for row in catalog}
    holders = Counter(word for row in catalog for word in set(re.findall("[a-z]{3,}", row["text"].lower())))
    short = []
    for query in queries:
        verb, *words = re.findall("[a-z]{3,}", query["query"].lower()) or [""]
        rare = [word for word in words if word in openings[query["gold"][0]] and holders[word] * 20 < len(catalog)]
        if rare:
            short.append(query | {"query": f"{verb} the {min(rare, key=holders.__getitem__)}"})
    return short


def groups(harness: Harness) -> Iterator[Group]:
    read, route, data = harness.scorer.read, harness.engine(ALWAYS), harness.data
    pool, talk, traffic = (read(data / f"{name}.jsonl.gz") for name in ("pool", "small-talk", "traffic"))
    rng = random.Random(0)

    def routed(source: str, catalog: list[Row], kinds: dict[str, list[Row]]) -> Iterator[Group]:
        answers = iter(route(catalog, [query for queries in kinds.values() for query in queries]))
        for kind, queries in kinds.items():
            pairs = list(zip(queries, answers, strict=False))
            # A task whose bundle would be wrong says nothing about when to speak.
            pairs = [(q, a) for q, a in pairs if "task" not in kind or harness.scorer.recall(q, a["bundle"])]
            if signals := [answer["signals"] for _, answer in pairs if answer["signals"]]:
                yield Group(source, kind, np.array(signals), len(pairs))

    for folder in sorted(data.glob("*/*/")):
        catalog, queries = read(folder / "catalog.jsonl.gz"), read(folder / "queries.jsonl.gz")
        if folder.parent.name == "tools":
            yield from routed(folder.name, catalog, {"tool task": queries, "tool talk": talk})
            continue
        mixed = catalog + pool[:300]
        yield from routed(folder.name, mixed, {"task": queries, "short task": shortened(queries, mixed), "talk": talk})
        for others in (catalog + pool, *(rng.sample(catalog, size) for size in (3, 20))):
            yield from routed(folder.name, others, {"task, other size": queries, "talk, other size": talk})
        if (folder / "off-topic").exists():
            yield from routed(folder.name, catalog, {"off-topic": traffic})


def fit(training: list[Group]) -> Floats:
    kinds = [group.kind for group in training]
    weights = [np.full(len(g.signals), WEIGHTS[g.kind] / kinds.count(g.kind) / g.prompts) for g in training]
    labels = [np.full(len(group.signals), "task" in group.kind) for group in training]
    model = LogisticRegression(C=2000, max_iter=5000)
    model.fit(np.vstack([g.signals for g in training]), np.concatenate(labels), np.concatenate(weights))
    return np.append(model.coef_[0], model.intercept_)


def wrong(group: Group, weights: Floats, needed: float) -> float:
    speaks = group.signals @ weights[:-1] + weights[-1] >= needed
    return 100 * float(np.sum(speaks != ("task" in group.kind))) / group.prompts


def main() -> None:
    every = list(groups(Harness(__doc__)))
    weights = fit(every)
    print("confidence:", np.round(weights, 2).tolist())
    sources = {group.source for group in every}
    without = {source: fit([group for group in every if group.source != source]) for source in sources}
    print("Wrong decisions in percent, fitted on every set / with the set left out")
    for needed in (-1.5, -0.5, -0.25, 0, 0.25, 0.5, 1.5):
        cells = []
        for kind in WEIGHTS:
            errors = [(wrong(g, weights, needed), wrong(g, without[g.source], needed)) for g in every if g.kind == kind]
            cells.append("{} {:.1f} / {:.1f}".format(kind, *np.mean(errors, axis=0)))
        print(f"needed {needed:+.2f}:", "; ".join(cells))


if __name__ == "__main__":
    main()
