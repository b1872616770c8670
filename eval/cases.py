"""The public sets as labelled queries with their context, for fitting and for ablations."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from harness import Harness, Row

DISTRACTORS = 300
TOOL_QUERIES = 300


@dataclass
class Batch:
    """Queries against one catalog. Each has its `kind`, its `gold` and `ok` skills, and the `source` it comes from."""

    catalog: list[Row]
    queries: list[Row]
    own: set[str] = field(default_factory=set)
    is_scored: bool = True


def labelled(queries: list[Row], kind: str, source: str) -> list[Row]:
    return [{"gold": [], "ok": []} | query | {"kind": kind, "source": source} for query in queries]


def without(batch: Batch, part: str) -> Batch:
    """The batch with one part of every query's context left out."""
    return replace(batch, queries=[{key: query[key] for key in query if key != part} for query in batch.queries])


def prompts(harness: Harness) -> Iterator[Batch]:
    """The suite "prompts" of replay.py. A real prompt's source is its team."""
    for folder in sorted((harness.data / "prompts").iterdir()):
        if (folder / "catalog.json").exists():
            ids = set(json.loads((folder / "catalog.json").read_text()))
            catalog = [row for row in harness.read(harness.data / "pool.jsonl.gz") if row["id"] in ids]
        else:
            catalog = harness.read(folder / "catalog.jsonl.gz")
        queries = []
        for row in harness.read(folder / "queries.jsonl.gz"):
            project = row.get("project", "none")
            context = {"stack": harness.stack(project), "last_reply": row.get("before", "")}
            source = {"real": project, "casual": f"casual {project}"}.get(folder.name, "pm-skills")
            queries += labelled([row | context], folder.name, source)
        yield Batch(catalog, queries)


def small_catalogs(batch: Batch, size: int, count: int) -> Iterator[Batch]:
    """Random parts of a catalog, with a sample of the prompts and all those that want one of its skills."""
    rng = random.Random(size)
    for _ in range(count):
        catalog = rng.sample(batch.catalog, size)
        ids = {row["id"] for row in catalog}
        queries = [query | {"gold": [skill for skill in query["gold"] if skill in ids]} for query in batch.queries]
        kept = [query | {"kind": "small catalog"} for query in queries if query["gold"] or rng.random() < 0.15]
        yield Batch(catalog, kept, is_scored=False)


def conversations(harness: Harness) -> Iterator[Batch]:
    """The suite "crowded" of replay.py, one query for each turn that it scores."""
    for folder in sorted((harness.data / "conversations").iterdir()):
        catalog, rows = harness.read(folder / "catalog.jsonl.gz"), harness.read(folder / "conversations.jsonl.gz")
        repos, ids = {row["repo"] for row in rows}, {row["id"] for row in catalog}
        own = {row["id"] for row in catalog if row["source"].split("@")[0] in repos and ":." in row["source"]}
        pool = harness.read(harness.data / "pool.jsonl.gz")[:DISTRACTORS]
        usage: dict[int, Counter[str]] = {row["user"]: Counter() for row in rows}
        queries = []
        for row in rows:
            loaded: list[str] = []
            reply = ""
            for turn in row["turns"]:
                loads = [load["id"] for load in turn.get("detail", ())]
                if not (turn.get("machine") or turn["typed"] or re.match(r"/[\w:-]+(\s|$)", turn["prompt"])):
                    context = {"stack": harness.stack(folder.name), "last_reply": reply, "loaded": list(loaded)}
                    labels = {"gold": [skill for skill in loads if skill not in loaded], "ok": list(loaded)}
                    more = {"usage": dict(usage[row["user"]]), "conversation": row["id"], "turn": turn}
                    queries.append({"query": turn["prompt"]} | context | labels | more)
                usage[row["user"]].update(turn["typed"][:1] + loads)
                loaded += turn["typed"][:1] + loads
                reply = turn["reply"]
        distractors = [row for row in pool if row["id"] not in ids]
        yield Batch(catalog + distractors, labelled(queries, "conversation", folder.name), own)


def shortened(queries: list[Row], catalog: list[Row]) -> list[Row]:
    """Authors' prompts are wordier than people, so each is also cut down to a verb and its rarest word."""
    openings = {row["id"]: set(re.findall("[a-z]{3,}", row["text"][:600].lower())) for row in catalog}
    holders = Counter(word for row in catalog for word in set(re.findall("[a-z]{3,}", row["text"].lower())))
    short = []
    for query in queries:
        verb, *words = re.findall("[a-z]{3,}", query["query"].lower()) or [""]
        rare = [word for word in words if word in openings[query["gold"][0]] and holders[word] * 30 < len(catalog)]
        if rare:
            short.append(query | {"query": f"{verb} the {min(rare, key=holders.__getitem__)}"})
    return short


def authors(harness: Harness) -> Iterator[Batch]:
    """The sets of score.py."""
    pool, talk, traffic = (
        harness.read(harness.data / f"{name}.jsonl.gz") for name in ("pool", "small-talk", "traffic")
    )
    for folder in sorted([*harness.data.glob("skills/*/"), *harness.data.glob("tools/*/")]):
        catalog, name = harness.read(folder / "catalog.jsonl.gz"), folder.name
        queries = [
            query | {"ok": [*query.get("ok", ()), *(skill for alt in query.get("alt", {}).values() for skill in alt)]}
            for query in harness.read(folder / "queries.jsonl.gz")
        ]
        if folder.parent.name == "tools":
            sample = random.Random(0).sample(queries, min(len(queries), TOOL_QUERIES))
            yield Batch(catalog, labelled(sample, "tool", name) + labelled(talk, "tool talk", name), is_scored=False)
            continue
        mixed = catalog + pool[:DISTRACTORS]
        short = labelled(shortened(queries, mixed), "shortened", name)
        yield Batch(mixed, labelled(queries, "author", name) + short + labelled(talk, "talk", name))
        if (folder / "off-topic").exists():
            yield Batch(catalog, labelled(traffic, "off-topic", name))


def for_fitting(harness: Harness) -> list[Batch]:
    casual, real, unrelated = prompts(harness)
    small = [*small_catalogs(casual, 5, 8), *small_catalogs(casual, 25, 4), *small_catalogs(real, 8, 5)]
    return [casual, real, unrelated, *small, *conversations(harness), *authors(harness)]
