"""Finds the few skills and tools that fit a task, with their prerequisites and in a workable order.

>>> index = build_index([{"id": "pr-reviewer", "description": "Review a pull request"}])
>>> Router(index).find("review my pull request").to_anthropic()[0]["name"]
'pr_reviewer'
"""

from ._bundle import Bundle, Entry, Flow, Ranked, Step, Timings
from ._native import AsfError, Index, RerankerError
from ._router import Reranker, Router, build_index

__all__ = [
    "AsfError",
    "Bundle",
    "Entry",
    "Flow",
    "Index",
    "Ranked",
    "Reranker",
    "RerankerError",
    "Router",
    "Step",
    "Timings",
    "build_index",
]
