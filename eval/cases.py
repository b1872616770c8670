"""The public sets as labelled queries with their context, for fitting and for ablations."""

import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from harness import ROOT, Harness, Row
from prepare import DISTRACTORS, unseen_catalog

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


def own_sets(harness: Harness) -> Iterator[Batch]:
    """The model-written prompts beside this file. No fit uses those of `unseen`."""
    pool, folder = harness.read(harness.data / "pool.jsonl.gz"), ROOT / "eval"
    ids = (folder / "office/skills.txt").read_text(encoding="utf-8").split()
    for name, file, catalog in (
        ("office", "office/prompts.jsonl", [row for row in pool if row["id"] in ids]),
        ("unseen", "unseen.jsonl", unseen_catalog(pool)),
    ):
        lines = (folder / file).read_text(encoding="utf-8").splitlines()
        yield Batch(catalog, labelled([json.loads(line) for line in lines], name, name))


def small_catalogs(batch: Batch, size: int, count: int) -> Iterator[Batch]:
    """Random parts of a catalog, with a sample of the prompts and all those that want one of its skills."""
    rng = random.Random(size)
    for _ in range(count):
        catalog = rng.sample(batch.catalog, size)
        ids = {row["id"] for row in catalog}
        queries = [query | {"gold": [skill for skill in query["gold"] if skill in ids]} for query in batch.queries]
        kept = [query | {"kind": "small"} for query in queries if query["gold"] or rng.random() < 0.15]
        yield Batch(catalog, kept)


def steps(turn: Row, loaded: list[str], manual: set[str]) -> Iterator[Row]:
    """A turn's prompt and actions in order. Each has the first loads that come right after it, and extends `loaded`."""
    is_scored = not (turn.get("machine") or turn["typed"] or re.match(r"/[\w:-]+(\s|$)", turn["prompt"]))
    loads: list[Row] = turn.get("detail", [])
    loaded += turn["typed"][:1]
    wanted = [load["id"] for load in loads if is_scored and load["id"] not in {*loaded, *manual}]
    step = {"query": turn["prompt"], "kind": "conversation" if is_scored else "unscored", "gold": wanted}
    step |= {"ok": list(loaded), "is_idle": is_scored and not turn["loaded"] and not turn.get("other")}
    step |= {"loaded": list(loaded), "loads": []}
    yield step
    files = commands = 0
    for load in [*loads, {"files": len(turn["files"]), "commands": len(turn["commands"])}]:
        actions = [{"path": path} for path in turn["files"][files : load["files"]]]
        actions += [{"command": command} for command in turn["commands"][commands : load["commands"]]]
        for action in actions:
            step = action | {"query": "", "kind": "action", "last_reply": "", "loaded": list(loaded), "loads": []}
            yield step
        files, commands = load["files"], load["commands"]
        if "id" in load and load["id"] not in loaded:
            step["loads"] += [load["id"]] * (load["id"] in wanted)
            loaded.append(load["id"])


def conversations(harness: Harness) -> Iterator[Batch]:
    """The suite "crowded" of replay.py, with a query for each prompt and each action."""
    for folder in sorted((harness.data / "conversations").iterdir()):
        catalog, rows = harness.read(folder / "catalog.jsonl.gz"), harness.read(folder / "conversations.jsonl.gz")
        repos, ids = {row["repo"] for row in rows}, {row["id"] for row in catalog}
        own = {row["id"] for row in catalog if row["source"].split("@")[0] in repos and ":." in row["source"]}
        manual = {row["id"] for row in catalog if re.search(r"(?m)^disable-model-invocation:\s*true", row["text"])}
        pool = harness.read(harness.data / "pool.jsonl.gz")[:DISTRACTORS]
        usage: dict[int, Counter[str]] = {row["user"]: Counter() for row in rows}
        queries = []
        for row in rows:
            loaded: list[str] = []
            shared = {"gold": [], "ok": [], "source": folder.name, "conversation": row["id"], "last_reply": ""}
            shared |= {"stack": harness.stack(folder.name), "usage": dict(usage[row["user"]])}
            for turn in row["turns"]:
                queries += [shared | step for step in list(steps(turn, loaded, manual))]
                usage[row["user"]].update(turn["typed"][:1] + [load["id"] for load in turn.get("detail", ())])
                shared["last_reply"] = turn["reply"]
        yield Batch(catalog + [row for row in pool if row["id"] not in ids], queries, own)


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
    office, unseen = own_sets(harness)
    sizes = [(casual, 5, 8), (casual, 25, 4), (real, 8, 5), (office, 5, 12), (office, 25, 4)]
    small = [part for batch, size, count in sizes for part in small_catalogs(batch, size, count)]
    return [casual, real, unrelated, office, unseen, *small, *conversations(harness), *authors(harness)]
