import json
from functools import cached_property
from typing import Any, Literal, NotRequired, TypedDict

from . import _native


class Entry(TypedDict):
    """A skill of a bundle. `via` is the id of the skill that brought it in."""

    id: str
    description: str
    path: str
    reason: Literal["match", "depends_on", "related", "flow", "pinned"]
    confidence: float
    via: NotRequired[str]
    caveat: NotRequired[Literal["muted", "manual_only", "in_conflict"]]


Flow = TypedDict("Flow", {"from": str, "input": str})
"""An input, as `name:type`, and the id of the earlier step that gives it."""


class Step(TypedDict):
    """A skill in running order.

    It waits for the ids in `after`, and `takes` their outputs. `mismatches` are given with another type, and
    `deadlocks` are prerequisites that wait for this step.
    """

    id: str
    after: list[str]
    takes: NotRequired[list[Flow]]
    mismatches: NotRequired[list[Flow]]
    deadlocks: NotRequired[list[str]]


class Ranked(TypedDict):
    """A skill and how well it matches. Scores are comparable only within one bundle, and `confidence` anywhere."""

    id: str
    score: float
    confidence: float


class Timings(TypedDict):
    """Milliseconds."""

    recall: float
    rerank: float
    graph: float
    plan: float
    total: float


class Bundle:
    """The skills for one task, as `Router.find` gives them. An empty one is false."""

    entries: list[Entry]
    """The best match first, each match followed by what it brought in."""
    plan: list[Step]
    """The same skills in running order."""
    ranking: list[Ranked]
    """The best ten, even when the bundle is empty."""
    tokens: int
    """An estimate of what the tools take."""
    warnings: list[str]
    """Cycles, missing prerequisites, unmet inputs and an exceeded budget, in words."""
    timings: Timings

    def __init__(self, found: _native.Found) -> None:
        answer = json.loads(found.answer())
        self._found = found
        self.entries, self.plan, self.ranking = answer["bundle"], answer["plan"], answer["ranking"]
        self.tokens, self.warnings, self.timings = answer["tokens"], answer["warnings"], answer["timings"]

    @cached_property
    def manifests(self) -> list[dict[str, Any]]:
        """The manifest of each entry, as `asf schema` describes it."""
        return list(json.loads(self._found.manifests()))

    def to_anthropic(self) -> list[Any]:
        """The `tools` of a request to Anthropic's Messages API."""
        return self._tools("anthropic")

    def to_openai(self) -> list[Any]:
        """The `tools` of a request to OpenAI's Chat Completions API."""
        return self._tools("openai")

    def to_gemini(self) -> list[Any]:
        """The `tools` of a request to the Gemini API."""
        return self._tools("gemini")

    def to_mcp(self) -> list[Any]:
        """The `tools` of a reply to MCP's `tools/list`."""
        return self._tools("mcp")

    def _tools(self, provider: str) -> list[Any]:
        return list(json.loads(self._found.tools(provider)))

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Bundle {[entry['id'] for entry in self.entries]}>"
