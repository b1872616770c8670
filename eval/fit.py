#!/usr/bin/env python3
"""Fits the weights in crates/core/src/route/signals.rs, and scores each team or set with a fit that left it out."""

import argparse
import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

import cases
from cases import Batch
from harness import SIGNALS, Harness, Row, table_head, table_row, weights
from metrics import Pair, is_fair, percent, summary

Floats = NDArray[np.float64]

# How much each kind of query counts in all, for the order of candidates and for their confidence.
RANKING_SHARES = {"real": 2, "casual": 1.5, "office": 0.7, "author": 23, "shortened": 0.3, "conversation": 3}
CONFIDENCE_SHARES = {
    "real": 10, "casual": 8, "unrelated": 1.5, "small": 1, "office": 1.5, "conversation": 2, "author": 27,
    "shortened": 0.6, "talk": 1, "off-topic": 0.1, "tool": 1.5, "tool talk": 0.2,
}  # fmt: skip
# Only some sets say which other skills would be fair too. In the rest, a candidate that is not the labelled one is
# weak evidence against suggesting it; and a model loads only a few of the skills that would have been fair.
UNLABELLED = {"author": 0.04, "shortened": 0.04}
LOAD = 15
MERELY_FAIR = 0.2
RANKED = 10
# Candidates below `least_share_to_join` are never suggested, and would only teach the model that.
LEAST_SHARE = 0.25


@dataclass
class Examples:
    """One row for each query (ranking) or candidate (confidence)."""

    values: Floats
    labels: Floats
    weights: Floats
    sources: NDArray[np.str_]

    def without(self, source: str) -> "Examples":
        return replace(self, weights=self.weights * (self.sources != source))


def routed(harness: Harness, batches: list[Batch], tuning: Row, signals: bool = False) -> list[Pair]:
    answers = (harness.route(batch.catalog, batch.queries, tuning, batch.own, signals) for batch in batches)
    return [
        pair for batch, rows in zip(batches, answers, strict=True) for pair in zip(batch.queries, rows, strict=True)
    ]


def only(batches: list[Batch], key: str, values: Container[str]) -> list[Batch]:
    parts = (replace(batch, queries=[query for query in batch.queries if query[key] in values]) for batch in batches)
    return [part for part in parts if part.queries]


def query_weights(pairs: list[Pair], shares: dict[str, float]) -> list[float]:
    """The sets of score.py count alike whatever their size. Elsewhere each query does."""

    def group(query: Row) -> tuple[str, str]:
        return query["kind"], query["source"] if query["kind"] in ("author", "shortened", "tool") else ""

    sizes = Counter(group(query) for query, _ in pairs)
    groups = Counter(kind for kind, _ in sizes)
    return [shares.get(query["kind"], 0) / groups[query["kind"]] / sizes[group(query)] for query, _ in pairs]


def ranking_examples(pairs: list[Pair], current: Floats) -> Examples:
    """The first value of each candidate is the logarithm of its score before the boosts."""
    rows = []
    for (query, answer), weight in zip(pairs, query_weights(pairs, RANKING_SHARES), strict=True):
        ranking = [
            found for found in answer["ranking"] if found["id"] in query["gold"] or found["id"] not in query["ok"]
        ]
        if weight and any(found["id"] in query["gold"] for found in ranking) and ranking[0]["confidence"] < 1:
            values, labels = np.zeros((RANKED, 1 + len(current))), np.zeros(RANKED)
            values[:, 0] = -20
            for at, found in enumerate(ranking):
                values[at] = [np.log(found["score"] + 1e-3) - current @ found["boosts"], *found["boosts"]]
                labels[at] = found["id"] in query["gold"]
            rows.append((values, labels / labels.sum(), weight, query["source"]))
    return Examples(*map(np.array, zip(*rows, strict=True)))


def confidence_examples(pairs: list[Pair]) -> Examples:
    rows = []
    for (query, answer), weight in zip(pairs, query_weights(pairs, CONFIDENCE_SHARES), strict=True):
        kind, ranking = query["kind"], answer["ranking"]
        # The best tool decides for all the steps of a plan.
        for found in ranking[:1] if kind.startswith("tool") else ranking:
            if found["confidence"] == 1 or found["score"] < LEAST_SHARE * ranking[0]["score"]:
                continue
            if found["id"] in query["gold"] or kind == "tool":
                label, scale = 1, LOAD if kind == "conversation" else 1.0
            elif found["id"] in query["ok"]:
                label, scale = 1, 0 if kind == "conversation" else MERELY_FAIR * UNLABELLED.get(kind, 1)
            else:
                label, scale = 0, UNLABELLED.get(kind, 1)
            rows.append((found["signals"], label, weight * scale, query["source"]))
    return Examples(*map(np.array, zip(*rows, strict=True)))


def fit_boosts(examples: Examples, ridge: float = 2e-3) -> Floats:
    """Softmax regression by Newton's method. The result is in units of the score's own logarithm."""
    size = examples.values.shape[-1]
    fitted = np.eye(size)[0] * 2
    for _ in range(12):
        odds = np.exp(examples.values @ fitted)
        chances = odds / odds.sum(axis=1, keepdims=True)
        centred = examples.values - np.einsum("qc,qcs->qs", chances, examples.values)[:, None]
        slope = np.einsum("qc,qcs->s", (chances - examples.labels) * examples.weights[:, None], centred)
        flat = centred.reshape(-1, size)
        curve = (flat * (chances * examples.weights[:, None]).reshape(-1, 1)).T @ flat
        fitted -= np.linalg.solve(curve + ridge * np.eye(size), slope + ridge * fitted)
    return np.array(fitted[1:] / fitted[0])


def fit_confidence(examples: Examples, ridge: float = 3e-4) -> Floats:
    """Logistic regression by Newton's method."""
    values, size = examples.values, examples.values.shape[-1]
    fitted = np.zeros(size)
    for _ in range(12):
        chances = 1 / (1 + np.exp(-values @ fitted))
        slope = values.T @ (examples.weights * (chances - examples.labels)) + ridge * fitted
        curve = (values.T * (examples.weights * chances * (1 - chances))) @ values + ridge * np.eye(size)
        fitted -= np.linalg.solve(curve, slope)
    return fitted


def named(table: str, fitted: Floats) -> dict[str, float]:
    return {name: round(float(value), 2) for name, value in zip(weights(table), fitted, strict=True)}


def write(fitted: dict[str, float]) -> None:
    def row(found: re.Match[str]) -> str:
        return f'Signal("{found[1]}", {fitted[found[1]]:.2f},'

    text = SIGNALS.read_text(encoding="utf-8")
    SIGNALS.write_text(re.sub(r'Signal\("([^"]+)", -?[\d.]+,', row, text), encoding="utf-8")


def show_calibration(pairs: list[Pair]) -> None:
    judged = [(query, answer) for query, answer in pairs if query["kind"] in ("real", "casual")]
    rows = [
        (found["confidence"], is_fair(query, found["id"])) for query, answer in judged for found in answer["ranking"]
    ]
    table_head("Confidence", "Candidates", "Mean confidence", "Fair")
    for low, high in ((0, 0.05), (0.05, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1)):
        band = [row for row in rows if low < row[0] <= high]
        mean, fair = fmean(row[0] for row in band), percent(row[1] for row in band)
        table_row(f"{low} to {high}", str(len(band)), f"{mean:.2f}", f"{fair:.0f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the weights into signals.rs")
    harness = Harness(parser)
    batches = cases.for_fitting(harness)
    boosts = weights("BOOSTS")
    ranked = routed(harness, only(batches, "kind", RANKING_SHARES), boosts, signals=True)
    ranking = ranking_examples(ranked, np.array([*boosts.values()]))
    boosts = named("BOOSTS", fit_boosts(ranking))
    confidence = confidence_examples(routed(harness, only(batches, "kind", CONFIDENCE_SHARES), boosts, signals=True))
    fitted = boosts | named("CONFIDENCE", fit_confidence(confidence))
    print(fitted, flush=True)
    if harness.args.write:
        write(fitted)

    scored = [batch for batch in batches if batch.is_scored]
    left_out: dict[str, list[Pair]] = {}
    for source in sorted({query["source"] for batch in scored for query in batch.queries}):
        tuning = named("BOOSTS", fit_boosts(ranking.without(source)))
        tuning |= named("CONFIDENCE", fit_confidence(confidence.without(source)))
        left_out[source] = routed(harness, only(scored, "source", [source]), tuning)
    pooled = [pair for pairs in left_out.values() for pair in pairs]
    whole = summary(routed(harness, scored, fitted))
    table_head("Fitted", *whole)
    table_row("On everything", *(f"{value:.1f}" for value in whole.values()))
    table_row("Without the team or set that is scored", *(f"{value:.1f}" for value in summary(pooled).values()))
    columns = ("real hinted", "real silent", "real fair", "crowded hinted", "crowded speaks")
    table_head("Team left out", *columns)
    for source, pairs in left_out.items():
        if columns[0] in (row := summary(pairs)):
            table_row(source, *(f"{row[column]:.0f}" if column in row else "" for column in columns))
    show_calibration(pooled)


if __name__ == "__main__":
    main()
