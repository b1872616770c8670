"""The figures of replay.py and score.py, from the router's bundles alone."""

from collections import defaultdict
from collections.abc import Iterable
from math import isnan
from statistics import fmean

from harness import Row, constants

Pair = tuple[Row, Row]
PROMPT_KINDS = ("real", "casual", "office", "unseen", "small")
CONSTANTS = constants()
AFTER_UNHEEDED = ("after_one_unheeded", "after_two_unheeded", "after_more_unheeded")


def percent(values: Iterable[float]) -> float:
    return 100 * fmean(list(values) or [float("nan")])


def bundle(answer: Row) -> set[str]:
    return {entry["id"] for entry in answer["bundle"]}


def is_fair(query: Row, skill: str) -> bool:
    return skill in query["gold"] or skill in query["ok"]


def of_prompts(pairs: list[Pair]) -> dict[str, float]:
    return {
        "hinted": percent(bool(bundle(answer) & set(query["gold"])) for query, answer in pairs if query["gold"]),
        "silent": percent(all(is_fair(q, skill) for skill in bundle(a)) for q, a in pairs if not q["gold"]),
        "fair": percent(is_fair(query, skill) for query, answer in pairs for skill in bundle(answer)),
    }


def worth_telling(query: Row, answer: Row, told: list[str], last_fitted: set[str]) -> set[str]:
    """The hook's rules for what a conversation has been told already."""
    entries, new = answer["bundle"], bundle(answer) - set(told) - set(query["loaded"])
    if not entries:
        return new
    best, needed = entries[0], 0.0
    if query["kind"] != "action":
        steps = [0.0, *(CONSTANTS[name] for name in AFTER_UNHEEDED)]
        needed = steps[: 1 + sum(skill not in query["loaded"] for skill in told)][-1]
        if query["last_reply"] and best["confidence"] >= CONSTANTS["reminded"] and told.count(best["id"]) == 1:
            new |= {best["id"]} - last_fitted - set(query["loaded"])
    if best["id"] in new and best["confidence"] >= needed:
        return new
    return new & {entry["id"] for entry in entries if entry["confidence"] >= CONSTANTS["asked_for"]}


def of_conversations(pairs: list[Pair]) -> dict[str, float]:
    """Prompts and actions in order."""
    told: dict[str, list[str]] = defaultdict(list)
    last_fitted: dict[str, set[str]] = defaultdict(set)
    hinted: list[bool] = []
    idle_turns: list[set[str]] = []
    in_turn: set[str] = set()
    for query, answer in pairs:
        conversation = query["conversation"]
        new = worth_telling(query, answer, told[conversation], last_fitted[conversation])
        if query["kind"] != "action":
            in_turn, last_fitted[conversation] = set(), bundle(answer)
            idle_turns += [in_turn] * query["is_idle"]
        told[conversation] += new
        in_turn |= new
        hinted += [skill in in_turn for skill in query["loads"]]
    return {"hinted": percent(hinted), "speaks": percent(map(bool, idle_turns))}


def summary(pairs: list[Pair]) -> dict[str, float]:
    """One row of figures for whichever kinds of query there are. Authors' sets are averaged, as score.py does."""
    kinds: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        kinds[pair[0]["kind"]].append(pair)

    def by_set(kind: str, values: Iterable[float]) -> float:
        sets = defaultdict(list)
        for (query, _), value in zip(kinds[kind], values, strict=True):
            sets[query["source"]].append(value)
        return percent(map(fmean, sets.values()))

    row = {f"{kind} {name}": value for kind in PROMPT_KINDS for name, value in of_prompts(kinds[kind]).items()}
    row["unrelated silent"] = of_prompts(kinds["unrelated"])["silent"]
    steps = [pair for pair in pairs if "conversation" in pair[0]]
    row |= {f"crowded {name}": value for name, value in of_conversations(steps).items()}
    row["delivered"] = by_set("author", (len(bundle(a) & set(q["gold"])) / len(q["gold"]) for q, a in kinds["author"]))
    row["small talk silent"] = by_set("talk", (not bundle(answer) for _, answer in kinds["talk"]))
    row["off-topic"] = by_set("off-topic", (bool(bundle(answer)) for _, answer in kinds["off-topic"]))
    return {name: value for name, value in row.items() if not isnan(value)}
