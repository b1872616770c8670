# Holds `asf measure` against three real MCP servers and a browser, and `asf validate` against the reference validator.
tools=$ASF_TOOLS/audit
mkdir -p "$tools"
command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium >/dev/null; }
npm install --prefix "$tools" --ignore-scripts --loglevel=error --save-exact \
  @modelcontextprotocol/server-filesystem@2026.8.31 @modelcontextprotocol/server-github@2025.4.8 \
  playwright-core@1.66.1 eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@7.1.2
[ -x "$tools/venv/bin/pip" ] || python3 -m venv "$tools/venv" ||
  { apt-get update -qq && apt-get install -y -qq python3-venv >/dev/null && python3 -m venv "$tools/venv"; }
"$tools/venv/bin/pip" install --quiet mcp-server-git==2026.10.19 mcp==2.4.1 skills-ref==0.1.1 ruff==0.17.8
export PATH=$tools/node_modules/.bin:$tools/venv/bin:$PATH AUDIT_TOOLS=$tools

eslint --config tests/audit/real/eslint.config.mjs src/cli/audit/page tests/audit/real
tsc --noEmit --allowJs --checkJs --strict --target es2024 --lib es2024,dom --types "" src/cli/audit/page/page.js
ruff check --no-cache --line-length 120 tests/audit/real

node --test --test-concurrency=1 tests/audit/real/*.test.mjs

[ -d "$ASF_SHARED/eval" ] || { echo "skipped: no evaluation sets in $ASF_SHARED" && exit; }
rm -rf "$tools/pool"
python3 -B "$ASF_SHARED/eval/score.py" --unpack "$ASF_SHARED/eval/pool.jsonl.gz" "$tools/pool"
python3 tests/audit/real/compare_reference.py "$ASF" "$tools/pool"
