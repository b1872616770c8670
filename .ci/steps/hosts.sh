# Runs the real Claude Code, Gemini CLI and Codex against a mock model, and lints the Claude Code module.
tools=$ASF_TOOLS/hosts
mkdir -p "$tools"
command -v ip >/dev/null || { apt-get update -qq && apt-get install -y -qq iproute2 >/dev/null; }
npm install --prefix "$tools" --ignore-scripts --loglevel=error --save-exact \
  @anthropic-ai/claude-code@2.1.358 @google/gemini-cli@0.72.0 @openai/codex@0.177.3 \
  eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2
modules=$tools/node_modules

NODE_PATH=$modules "$modules/.bin/eslint" --config tests/hosts/eslint.config.mjs hooks/claude tests/hosts
"$modules/.bin/tsc" --noEmit --allowJs --checkJs --strict --target es2024 --types "" hooks/claude/listing.js

[ -d "$ASF_SHARED/hosts/rig" ] || { echo "skipped: no rig and no skills in $ASF_SHARED" && exit; }
bash .ci/unpack-pool.sh "$tools/pool"

CLAUDE_BIN=$modules/@anthropic-ai/claude-code-$(node -p 'process.platform + "-" + process.arch')/claude \
  GEMINI_BIN=$modules/.bin/gemini CODEX_BIN=$modules/.bin/codex ASF_POOL=$tools/pool \
  cargo test --locked --test hosts -- --ignored --skip powershell --skip more_hosts:: --nocapture --test-threads 2
