# Sourced by the CI steps that need the bindings' pinned Python tools. Puts them first on PATH.
[ -x "$ASF_TOOLS/bindings/bin/pip" ] || python3 -m venv "$ASF_TOOLS/bindings"
export PATH="$ASF_TOOLS/bindings/bin:$PATH" npm_config_cache="$ASF_TOOLS/npm-cache" PIP_NO_CACHE_DIR=1
pip install --quiet --no-compile -r bindings/python/requirements-dev.txt
