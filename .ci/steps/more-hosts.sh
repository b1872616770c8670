# Runs the real OpenCode, Copilot CLI and Pi against a mock model, and checks asf's plugins against those hosts' types.
tools=$ASF_TOOLS/more-hosts
mkdir -p "$tools"
# Pi needs Node 22.19, and OpenCode loads a skill only if it has ripgrep.
if ! node -e 'const [major, minor] = process.versions.node.split("."); process.exit(+(major * 1000 + +minor < 22019))'; then
  [ -x "$tools/node/bin/node" ] || micromamba create -y -q -p "$tools/node" -c conda-forge nodejs=22 >/dev/null
  export PATH=$tools/node/bin:$PATH
fi
command -v ip rg | wc -l | grep -q 2 || { apt-get update -qq && apt-get install -y -qq iproute2 ripgrep >/dev/null; }
npm install --prefix "$tools" --ignore-scripts --loglevel=error --save-exact \
  opencode-ai@1.19.5 @github/copilot@1.0.102 @earendil-works/pi-coding-agent@1.10.0 \
  @opencode-ai/plugin@1.19.3 @github/copilot-sdk@1.0.15 @types/node@26.6.12 \
  eslint@10.17.0 @eslint/js@10.0.1 typescript@7.1.2
modules=$tools/node_modules

plugins=(hooks/send.js hooks/opencode/asf.js hooks/copilot/extension.mjs hooks/pi/asf.js)
NODE_PATH=$modules "$modules/.bin/eslint" --config tests/hosts/eslint.config.mjs "${plugins[@]}"
# The compiler finds the hosts' types only from a folder beside them.
rm -rf "$tools/hooks" && cp -r hooks "$tools/"
(cd "$tools" && node_modules/.bin/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck \
  --target es2024 --module preserve --types node "${plugins[@]}")

[ -d "$ASF_SHARED/hosts/rig" ] || { echo "skipped: the real OpenCode, Copilot CLI and Pi; no rig in $ASF_SHARED" && exit; }
bash .ci/unpack-pool.sh "$tools/pool"

platform=$(node -p 'process.platform + "-" + process.arch')
OPENCODE_BIN=$modules/opencode-$platform/bin/opencode COPILOT_BIN=$modules/@github/copilot-$platform/copilot \
  PI_BIN=$modules/.bin/pi ASF_POOL=$tools/pool \
  cargo test --locked --test hosts more_hosts:: -- --ignored --nocapture --test-threads 2
