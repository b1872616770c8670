# Lints and type-checks the bindings and the release workflow. packaging.sh builds and tests them.
source bindings/tools.sh

heavy=$(cargo tree --locked --package agent-skill-finder --no-default-features --edges normal --prefix none | sed -n '/^\(clap\|tokio\|tree-sitter\)/p')
[ -z "$heavy" ] || { echo "the library alone pulls in: $heavy" && exit 1; }

(cd bindings/node && npm ci --ignore-scripts --loglevel=error && npm run lint)

(
  cd bindings/python
  ruff check --no-cache --config pyproject.toml . ../../tests/export
  ruff format --no-cache --config pyproject.toml --check . ../../tests/export
  mypy --cache-dir "$ASF_TOOLS/mypy-bindings" backend.py python/asf examples
)

[ -x "$ASF_TOOLS/actionlint/bin/actionlint" ] ||
  micromamba create --yes --quiet --prefix "$ASF_TOOLS/actionlint" --channel conda-forge actionlint=1.7.12
"$ASF_TOOLS/actionlint/bin/actionlint" .github/workflows/*.yml
