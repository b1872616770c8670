"""The tests run against the installed wheel."""

from pathlib import Path

import asf
import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A throwaway home folder, as the whole environment of a child process."""
    environment = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    return environment


@pytest.fixture
def starter(tmp_path):
    """The folder of an index of the starter catalog."""
    asf.build_index(sources=[REPOSITORY / "manifests"], index_dir=tmp_path / "starter")
    return tmp_path / "starter"
