#!/usr/bin/env python3
"""Scores the router at each sensitivity, then with each signal switched off in turn. Prints Markdown tables."""

import argparse
from unittest.mock import patch

import cases
from fit import routed
from harness import Harness, Row, table_head, table_row, weights
from metrics import AFTER_UNHEEDED, CONSTANTS, Pair, percent, summary

PROMPT_COLUMNS = [f"{kind} {metric}" for kind in ("real", "casual") for metric in ("hinted", "silent", "fair")]
SCORE_COLUMNS = [
    *(("skills", metric) for metric in ("hit@1", "recall@5", "delivered", "off-topic")),
    *(("tools", metric) for metric in ("recall@5", "planned", "in order", "mAP@10")),
]


def off(*names: str) -> Row:
    return dict.fromkeys(names, 0)


def signals_about(word: str) -> Row:
    return off(*(name for name in weights("BOOSTS") | weights("CONFIDENCE") if word in name))


# For replay.py's prompts and conversations: the constants to change, and the part of the context to withhold.
READING: dict[str, tuple[Row, str]] = {
    "Situations": (off("says_certainty", "hints_certainty", "pasted_certainty"), ""),
    "Pasted text as a situation": ({"pasted_certainty": 0, "pasted_word": 1}, ""),
    "Typos and foreign inflections": (off("respelled_word"), ""),
    "Unexplained words of a name": (signals_about("unexplained"), ""),
    "The project's stack": ({}, "stack"),
    "The project's own skills": (signals_about("own skill"), ""),
    "The last reply": ({}, "last_reply"),
    "Habit": ({}, "usage"),
    "What a loaded skill leads to": (signals_about("loaded") | off("follower_share"), ""),
}
# The hook's rules for a conversation, and the constants that switch each off.
RULES: dict[str, Row] = {"The one reminder": {"reminded": 2}, "The rising bar": off(*AFTER_UNHEEDED)}
# For score.py's sets.
RANKING: dict[str, Row] = {
    "Bodies": off("body_weight"),
    "Labels and parameters": off("labels_weight", "parameters_weight"),
    "Usage sections": off("usage_weight"),
    "Anchors": off("anchors_weight"),
    "Background counts": off("background_share"),
    "Rare words first in a long task": {"weight_power": 1, "weight_power_per_word": 0},
    "Discount on asking words": {"asking_word": 1},
    "Shapes of values": off("implied_word"),
    "Synonyms": off("synonym"),
    "Coverage of the task": off("coverage_share"),
    "Jaccard": off("jaccard_share"),
    "Coverage of the name": off("name_boost"),
    "Support from links": off("link_boost"),
    "Clauses": off("clause_boost"),
    "Discount on repeats": off("repeat_discount"),
    "Places by novelty": {"novel_share": 1e9},
    "Name words in ordering": off("name_pull"),
}


def changes(values: list[float], base: list[float]) -> list[str]:
    return [f"{new - old:+.1f}" if abs(new - old) >= 0.05 else "" for new, old in zip(values, base, strict=True)]


def show_reading(harness: Harness) -> None:
    batches = [*cases.prompts(harness), *cases.conversations(harness)]

    def answered(tuning: Row, withheld: str = "") -> list[Pair]:
        pairs = routed(harness, [cases.without(batch, withheld) for batch in batches], tuning)
        # Once-per-conversation counting needs the context that was withheld from the router.
        return list(zip((q for batch in batches for q in batch.queries), (answer for _, answer in pairs), strict=True))

    def figures(pairs: list[Pair]) -> list[float]:
        row = summary(pairs)
        top = percent(any(r["id"] in q["gold"] for r in a["ranking"][:3]) for q, a in pairs if q["gold"])
        return [*(row[column] for column in columns[:-1]), top]

    columns = [*PROMPT_COLUMNS, "crowded hinted", "crowded speaks", "in the best three"]
    table_head("`sensitivity`", *columns)
    for name in ("quiet", "normal", "eager"):
        tuning = {"needed_when_normal": CONSTANTS[f"needed_when_{name}"]}
        with patch.dict(CONSTANTS, off(*AFTER_UNHEEDED) if name == "eager" else {}):
            table_row(f"`{name}`", *(f"{value:.1f}" for value in figures(answered(tuning))))
    pairs = answered({})
    whole = figures(pairs)
    table_head("Without", *columns)
    for name, (tuning, withheld) in READING.items():
        table_row(name, *changes(figures(answered(tuning, withheld)), whole))
    prompts_alone = [(q, a | {"bundle": []} if q["kind"] == "action" else a) for q, a in pairs]
    table_row("Actions", *changes(figures(prompts_alone), whole))
    for name, tuning in RULES.items():
        with patch.dict(CONSTANTS, tuning):
            table_row(name, *changes(figures(pairs), whole))


def show_ranking(harness: Harness) -> None:
    def figures(tuning: Row) -> list[float]:
        report = harness.scorer.score(harness.engine(tuning), harness.data)
        return [report[suite]["mean"][metric] for suite, metric in SCORE_COLUMNS]

    whole = figures({})
    table_head("Without", *(" ".join(column) for column in SCORE_COLUMNS))
    for name, tuning in RANKING.items():
        table_row(name, *changes(figures(tuning), whole))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("reading", "ranking"))
    harness = Harness(parser)
    if harness.args.only != "ranking":
        show_reading(harness)
    if harness.args.only != "reading":
        show_ranking(harness)


if __name__ == "__main__":
    main()
