"""Scores asf with and without the cross-encoder, on evenly spaced queries from each public labelled set.

Usage: python cross_encoder_effect.py EVAL_DIR QUERIES_PER_SET

EVAL_DIR holds the sets and their scorer, score.py, whose catalogs and metrics are used as they are.
"""

import runpy
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import asf
from cross_encoder import CrossEncoder

data, sample = Path(sys.argv[1]), int(sys.argv[2])
scorer = runpy.run_path(str(data / "score.py"))
read = scorer["read"]
rerankers = {"asf alone": None, "cross-encoder": CrossEncoder()}


def index_of(catalog: list[Any]) -> asf.Index:
    with tempfile.TemporaryDirectory() as folder:
        scorer["write_catalog"](catalog, Path(folder))
        return asf.build_index(sources=[folder])


def measure(router: asf.Router, queries: list[Any]) -> list[float]:
    """hit@1, recall@5, and the median CPU time in milliseconds."""
    answers, times = [], []
    for query in queries:
        started = time.process_time()
        bundle = router.find(query["query"])
        times.append((time.process_time() - started) * 1000)
        answers.append({"ranking": [skill["id"] for skill in bundle.ranking]})
    scores = scorer["retrieval"](queries, answers)
    return [scores["hit@1"], scores["recall@5"], statistics.median(times)]


def show(title: str, name: str, figures: list[float]) -> None:
    print("{:14}{:15}hit@1 {:5.1f}  recall@5 {:5.1f}  {:8.2f} ms".format(title, name, *figures), flush=True)


for suite, distractors in {"skills": read(data / "pool.jsonl.gz")[: scorer["DISTRACTORS"]], "tools": []}.items():
    rows: dict[str, list[list[float]]] = {name: [] for name in rerankers}
    for folder in sorted(path for path in (data / suite).iterdir() if path.name != scorer["GRAPH_SET"]):
        index, queries = index_of(read(folder / "catalog.jsonl.gz") + distractors), read(folder / "queries.jsonl.gz")
        queries = [queries[at] for at in sorted({step * len(queries) // sample for step in range(sample)})]
        for name, reranker in rerankers.items():
            rows[name].append(measure(asf.Router(index, reranker=reranker), queries))
            show(folder.name, name, rows[name][-1])
    for name, figures in rows.items():
        show(f"mean, {suite}", name, [statistics.fmean(column) for column in zip(*figures, strict=True)])
