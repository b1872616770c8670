# Sourced by the CI steps that need the bindings' pinned Python tools. Puts them first on PATH.
export PATH="$ASF_TOOLS/bindings/bin:$PATH" npm_config_cache="$ASF_TOOLS/npm-cache" PIP_NO_CACHE_DIR=1
(
  flock 9
  [ -x "$ASF_TOOLS/bindings/bin/pip" ] || python3 -m venv "$ASF_TOOLS/bindings"
  "$ASF_TOOLS/bindings/bin/pip" install --quiet --no-compile -r bindings/python/requirements-dev.txt
) 9>"$ASF_TOOLS/bindings.lock"
