import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, SupportsFloat, TypeAlias

from . import _native
from ._bundle import Bundle
from ._native import Index

StrPath: TypeAlias = str | os.PathLike[str]
Reranker: TypeAlias = Callable[[str, list[str]], Iterable[SupportsFloat]]
"""Takes a task and texts, each a skill's id and description. Gives a score for each, higher for a better fit."""


def build_index(
    manifests: Iterable[Mapping[str, Any]] = (), *, sources: Iterable[StrPath] = (), index_dir: StrPath | None = None
) -> Index:
    """Compiles manifests or MCP tools, and folders or files of skills. With `index_dir`, saves the index there."""
    if isinstance(manifests, str | os.PathLike | Mapping) or isinstance(sources, str | os.PathLike):
        raise TypeError("pass lists: build_index([manifest], sources=[path])")
    return _native.build_index(
        json.dumps([dict(manifest) for manifest in manifests], allow_nan=False, default=str),
        [os.path.expanduser(source) for source in sources],
        None if index_dir is None else os.path.expanduser(index_dir),
    )


class Router:
    """Finds the skills for a task. It releases the GIL while it routes, and threads can share it."""

    def __init__(self, index: Index | StrPath, *, reranker: Reranker | None = None) -> None:
        """Takes an index, or the folder of one, as it is now. A `reranker` replaces stage 2 alone."""
        opened = index if isinstance(index, Index) else _native.open_index(os.path.expanduser(index))
        self._router = _native.Router(opened)
        self._reranker = reranker

    def find(
        self,
        task: str,
        *,
        token_budget: int = 4000,
        max_skills: int = 5,
        sensitivity: Literal["quiet", "normal", "eager"] | None = None,
    ) -> Bundle:
        """The best matches, however weak. With a `sensitivity`, nothing where a hook would stay silent.

        Prerequisites do not count towards `max_skills`. The best match and its prerequisites come whatever the budget.
        """
        if token_budget < 0 or max_skills < 0:
            raise ValueError("token_budget and max_skills cannot be negative")
        return Bundle(self._router.find(task, token_budget, max_skills, sensitivity, self._reranker))

    def skill_id(self, tool_name: str) -> str | None:
        """The id of the skill behind a tool that a model called."""
        return self._router.skill_id(tool_name)
