"""maturin's build backend, with the executables `asf` and `asf-hook` added to the wheel's scripts.

maturin builds a module or an executable but not both, and an entry point would start Python on every prompt.
"""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

import maturin  # type: ignore[import-untyped]

ROOT = Path("../..")
SCRIPTS = Path("wheel-data/scripts")


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    SCRIPTS.mkdir(parents=True)
    for executable in build_executables():
        shutil.copy(executable, SCRIPTS)
    for notice in ("LICENSE", "NOTICE"):
        shutil.copy(ROOT / notice, notice)
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def build_executables() -> list[Path]:
    command = ["cargo", "build", "--release", "--locked", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=ROOT).splitlines())
    return [Path(message["executable"]) for message in messages if message.get("executable")]
