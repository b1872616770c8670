import doctest
import json
import subprocess
import sys
import sysconfig
import threading
from pathlib import Path

import asf
import pytest
from conftest import REPOSITORY

REVIEW = [
    {"id": "github-auth", "description": "Sign in to GitHub"},
    {"id": "pr-reviewer", "description": "Review a pull request", "graph": {"depends_on": ["github-auth"]}},
    {"id": "book-critic", "description": "Review a novel"},
]
TASK = "review my pull request"


def ids(skills):
    return [skill["id"] for skill in skills]


def test_the_documented_example():
    assert doctest.testmod(asf) == (0, 2)


def test_a_saved_index_routes_with_prerequisites_first(tmp_path):
    assert len(asf.build_index(REVIEW, index_dir="~/.asf")) == 3
    for folder in ("~/.asf", tmp_path / ".asf"):
        bundle = asf.Router(folder).find(TASK, max_skills=1)
        assert ids(bundle.manifests) == ["pr-reviewer", "github-auth"]
        assert ids(bundle.plan) == ["github-auth", "pr-reviewer"]
    assert not asf.Router("~/.asf").find("zebra")


def test_answers_equal_the_command_lines(starter, home):
    def cli(*args):
        command = [Path(sysconfig.get_path("scripts"), "asf"), "query", "--index-dir", starter, *args]
        return json.loads(subprocess.check_output(command, env=home))

    router = asf.Router(starter)
    for line in (REPOSITORY / "eval/starter.jsonl").read_text().splitlines()[::5]:
        task = json.loads(line)["query"]
        bundle, answer = router.find(task), cli("--search", "--json", task)
        assert [bundle.ranking, bundle.entries, bundle.plan] == [answer["ranking"], answer["bundle"], answer["plan"]]
        assert router.find(task, sensitivity="normal").entries == cli("--json", task)["bundle"]
        small = router.find(task, token_budget=90, max_skills=3)
        for provider in ("anthropic", "openai", "gemini", "mcp"):
            assert getattr(small, f"to_{provider}")() == cli(
                "--format", provider, "--budget=90", "--max-skills=3", task
            )


def test_a_reranker_decides_the_order():
    router = asf.Router(asf.build_index(REVIEW), reranker=lambda _, texts: ("novel" in text for text in texts))
    assert ids(router.find(TASK).ranking) == ["book-critic", "github-auth", "pr-reviewer"]


@pytest.mark.parametrize(
    ("reranker", "message", "cause"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError", ZeroDivisionError),
        (lambda *_: [1], "1 scores for 3 texts", type(None)),
        (lambda *_: [1, 2, float("nan")], "not a finite number", type(None)),
        (lambda *_: None, "not iterable", TypeError),
    ],
)
def test_a_faulty_reranker_gives_a_clear_error(reranker, message, cause):
    with pytest.raises(asf.RerankerError, match=message) as raised:
        asf.Router(asf.build_index(REVIEW), reranker=reranker).find(TASK)
    assert isinstance(raised.value.__cause__, cause)


def test_leaving_from_a_reranker_is_not_caught():
    with pytest.raises(SystemExit):
        asf.Router(asf.build_index(REVIEW), reranker=lambda *_: sys.exit()).find(TASK)


def test_bad_input_is_named(tmp_path):
    with pytest.raises(asf.AsfError, match="no index in"):
        asf.Router(tmp_path)
    with pytest.raises(asf.AsfError, match="index 1 has neither"):
        asf.build_index([REVIEW[0], {}])
    with pytest.raises(TypeError, match="pass lists"):
        asf.build_index(sources="skills")
    with pytest.raises(ValueError, match=r"sensitivity: .*`quiet`"):
        asf.Router(asf.build_index(REVIEW)).find(TASK, sensitivity="loud")
    (tmp_path / "broken.json").write_text("[{")
    (tmp_path / "good.json").write_text(json.dumps(REVIEW))
    [problem] = asf.build_index(sources=[tmp_path]).problems
    assert "broken.json" in problem


def test_another_thread_runs_while_one_routes(starter):
    router, may_run, has_run = asf.Router(starter), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: (may_run.wait(), has_run.set()))
    interval = sys.getswitchinterval()
    # The interpreter now takes the GIL from no thread, so only asf can let the other one in.
    sys.setswitchinterval(1000)
    try:
        other.start()
        may_run.set()
        assert any(router.find("scan for secrets") and has_run.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_panic_becomes_an_exception(tmp_path):
    """Damage to a mapped index after its checksum was checked is the one known way to a panic."""
    asf.build_index(REVIEW, index_dir=tmp_path)
    router, path = asf.Router(tmp_path), tmp_path / "index.asf"
    with path.open("r+b", buffering=0) as file, pytest.raises(asf.AsfError, match="panicked"):
        for byte in path.read_bytes():
            file.write(bytes([byte ^ 0xFF]))
            router.find(TASK)
            file.seek(-1, 1)
            file.write(bytes([byte]))
