"""The figures of replay.py and score.py, from the router's bundles alone."""

from collections import defaultdict
from collections.abc import Iterable
from math import isnan
from statistics import fmean

from harness import Row

Pair = tuple[Row, Row]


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


def of_conversations(pairs: list[Pair]) -> dict[str, float]:
    """Prompts only, without actions. Each skill is suggested once in a conversation."""
    told: dict[str, set[str]] = defaultdict(set)
    hinted, speaks = [], []
    for query, answer in pairs:
        new = bundle(answer) - told[query["conversation"]] - set(query["loaded"])
        told[query["conversation"]] |= new
        hinted += [skill in new for skill in query["gold"]]
        if not query["turn"]["loaded"] and not query["turn"].get("other"):
            speaks.append(bool(new))
    return {"hinted": percent(hinted), "speaks": percent(speaks)}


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

    row = {f"{kind} {name}": value for kind in ("real", "casual") for name, value in of_prompts(kinds[kind]).items()}
    row["unrelated silent"] = of_prompts(kinds["unrelated"])["silent"]
    row |= {f"crowded {name}": value for name, value in of_conversations(kinds["conversation"]).items()}
    row["delivered"] = by_set("author", (len(bundle(a) & set(q["gold"])) / len(q["gold"]) for q, a in kinds["author"]))
    row["small talk silent"] = by_set("talk", (not bundle(answer) for _, answer in kinds["talk"]))
    row["off-topic"] = by_set("off-topic", (bool(bundle(answer)) for _, answer in kinds["off-topic"]))
    return {name: value for name, value in row.items() if not isnan(value)}
