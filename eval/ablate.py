#!/usr/bin/env python3
"""Scores the router at each sensitivity, then with each signal switched off in turn. Prints Markdown tables."""

import json
import re
from pathlib import Path

from harness import Engine, Harness, Row

COLUMNS = [
    *(("skills", metric) for metric in ("hit@1", "recall@5", "delivered", "off-topic")),
    *(("tools", metric) for metric in ("hit@1", "recall@5", "planned", "in order", "mAP@10")),
]


def fitted() -> Row:
    source = (Path(__file__).parent.parent / "crates/core/src/tuning.rs").read_text(encoding="utf-8")
    return {name: json.loads(value) for name, value in re.findall(r"^    (\w+): (\[.*\]),$", source, re.MULTILINE)}


def ablations() -> dict[str, Row]:
    def zeroed(name: str, *positions: int) -> Row:
        return {name: [0 if at in positions else value for at, value in enumerate(fitted()[name])]}

    stage_two = {"coordinates": False} | dict.fromkeys(
        ("jaccard", "name_coverage", "link_support", "need_support", "clause", "repetition"), 0
    )
    return {
        "Bodies": zeroed("field_weight", 4),
        "Labels and parameters": zeroed("field_weight", 2, 3),
        "Usage sections": zeroed("field_weight", 5),
        "Anchors": zeroed("field_weight", 6),
        "Background counts": {"background": 0},
        "Sharpening by length": {"sharpness": [1, 0]},
        "Word pairs' score": {"pair": 0},
        "Discount on asking words": {"asking": 1},
        "Shapes of values": {"implied": 0},
        "Place names": {"place": 0},
        "Synonyms": {"synonym": 0},
        "Phrasal verbs": {"phrasal": 0},
        "All of stage 2": stage_two,
        "Coverage of the task": {"coordinates": False},
        "Jaccard": {"jaccard": 0},
        "Coverage of the name": {"name_coverage": 0},
        "Support from links": {"link_support": 0},
        "Support for prerequisites": {"need_support": 0},
        "Clauses": {"clause": 0},
        "Discount on repeats": {"repetition": 0},
        "Silence": {"needed": [-1e9] * 3},
        "Places by novelty": {"novelty": 1e9},
        "Soft edges": {"neighbour_floor": 1e9},
        "Name words in ordering": {"name_pull": 0},
    }


def without_expanding(answer: Row) -> Row:
    matches = [entry for entry in answer["bundle"] if entry["reason"] == "match"]
    ids = {entry["id"] for entry in matches}
    return answer | {"bundle": matches, "plan": [step for step in answer["plan"] if step["id"] in ids]}


def without_planning(answer: Row) -> Row:
    return answer | {"plan": answer["bundle"]}


def main() -> None:
    harness = Harness(__doc__)

    def means(engine: Engine) -> list[float]:
        report = harness.scorer.score(engine, harness.data)
        return [report[suite]["mean"][metric] for suite, metric in COLUMNS]

    def show(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    costs = ("delivered", "bundle size", "silent", "off-topic")
    show("`sensitivity`", *costs)
    show(*["---"] * (len(costs) + 1))
    for name, needed in zip(("quiet", "normal", "eager"), fitted()["needed"], strict=True):
        mean = harness.scorer.score(harness.engine({"needed": [needed] * 3}), harness.data)["skills"]["mean"]
        show(f"`{name}`", *(f"{mean[metric]:.1f}" for metric in costs))
    print()

    whole = means(harness.engine({}))
    show("Without", *(f"{suite} {metric}" for suite, metric in COLUMNS))
    show(*["---"] * (len(COLUMNS) + 1))
    engines = {name: harness.engine(tuning) for name, tuning in ablations().items()}
    engines["All of stage 3"] = harness.engine({}, without_expanding)
    engines["All of stage 4"] = harness.engine({}, without_planning)
    for name, engine in engines.items():
        changes = [mean - base for mean, base in zip(means(engine), whole, strict=True)]
        show(name, *(f"{change:+.1f}" if abs(change) >= 0.05 else "" for change in changes))


if __name__ == "__main__":
    main()
