# Installs asf in each of four ways and has it do its main job, then tests the bindings as they were packed.
source bindings/tools.sh
repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The real release builds. All but the one from git share their dependencies.
# The bindings' own profile is turned down to save minutes.
export CARGO_TARGET_DIR=$PWD/target
export CARGO_PROFILE_OPTIMIZED_OPT_LEVEL=0

# Starts a new user, with two skills, in an empty folder.
new_user() {
  home=$(mktemp -d "$scratch/home-XXXX")
  mkdir -p "$home"/{empty,.claude/skills/{ledger-reconciler,slide-deck}}
  printf -- '---\ndescription: Reconcile a ledger against bank statements\n---\n' >"$home/.claude/skills/ledger-reconciler/SKILL.md"
  printf -- '---\ndescription: Make presentation slides\n---\n' >"$home/.claude/skills/slide-deck/SKILL.md"
}

# Runs a command as that user, who has nothing on PATH but what is linked into this folder.
mkdir "$scratch/path"
as_user() { (cd "$home/empty" && env -i HOME="$home" PATH="$scratch/path" "$@"); }

# Runs the installed hook as Claude Code would.
check_hook() {
  local hook prompt="reconcile the ledger against my bank statements"
  mapfile -t hook < <(node -p '
    const { command, args } = require(process.argv[1]).hooks.UserPromptSubmit[0].hooks[0];
    [command, ...args].join("\n")' "$home/.claude/skills/asf/hooks/hooks.json")
  [[ ${hook[0]} = */asf-hook ]] || { echo "the hook runs ${hook[0]}" && exit 1; }
  echo "{\"hook_event_name\": \"UserPromptSubmit\", \"session_id\": \"1\", \"cwd\": \"$home/empty\", \"prompt\": \"$prompt\"}" |
    as_user "${hook[@]}" | grep 'additionalContext.*ledger-reconciler' >/dev/null ||
    { echo "no hint from: ${hook[*]}" && exit 1; }
}

check() {
  echo "-- $1"
  new_user
  if readelf --program-headers "$2-hook" | grep INTERP; then echo "$2-hook is not static" && exit 1; fi
  readelf --file-header "$2" | grep 'Type: *DYN' >/dev/null || { echo "$2 is not position-independent" && exit 1; }
  as_user "$2" query "make slides" --sources "$home/.claude/skills" --format openai | grep '"slide_deck"' >/dev/null
  as_user "$2" install claude
  check_hook
}

cargo install --locked --path . --root "$scratch/path-install"
check "cargo install --path" "$scratch/path-install/bin/asf"

echo "-- the packaged crates"
cargo package --quiet --locked --no-verify --allow-dirty
tar -tzf "$CARGO_TARGET_DIR"/package/asf-hosts-*.crate | grep hooks/claude/hooks.json >/dev/null

(cd bindings/node && npm ci --ignore-scripts --loglevel=error && npm pack --loglevel=warn --pack-destination "$scratch")
tarball=$(echo "$scratch"/*.tgz)
npm install --offline --prefix "$scratch/npm" "$tarball"
check "the npm tarball" "$scratch/npm/node_modules/.bin/asf"
(cd "$scratch/npm" && node --input-type=module --eval '
  import { buildIndex } from "agent-skill-finder";
  import { JITRouter } from "agent-skill-finder/router";
  await buildIndex([{ id: "slide-deck", description: "Make slides" }]);
  const { bundle } = await new JITRouter().find({ task: "slides" });
  process.exitCode = bundle.toOpenAI()[0].function.name === "slide_deck" ? 0 : 1;')

echo "-- npx, whose folder does not last"
new_user
ln -s "$(command -v node)" "$(command -v npx)" /bin/sh "$scratch/path"
as_user npx --offline --yes --package "$tarball" asf install claude
rm -r "$home/.npm" "$scratch"/path/*
check_hook

pip wheel --quiet --no-build-isolation --wheel-dir "$scratch" ./bindings/python
python -m venv "$scratch/pip"
"$scratch/pip/bin/pip" install --quiet --no-index "$scratch"/*.whl
check "the wheel" "$scratch/pip/bin/asf"

(cd bindings/node && npm test)
pip install --quiet --no-index --force-reinstall "$scratch"/*.whl
HF_HOME=$ASF_TOOLS/models pytest --quiet -p no:cacheprovider bindings/python/tests
(cd "$scratch" && python -m mypy.stubtest asf._native)

# In a shared target folder, cargo takes one copy of the sources for another and would not rebuild.
forget_asf() { cargo clean --quiet --release --package={agent-skill-finder,asf-{audit,core,hosts,index,mcp,packages}}; }
forget_asf
cargo install --locked --git "file://$repository" agent-skill-finder --root "$scratch/git"
check "cargo install --git" "$scratch/git/bin/asf"
forget_asf
