# Lints the scripts in eval/, and fails if routing or the listing falls below its targets.
tools=$ASF_TOOLS/quality
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --no-compile ruff==0.17.8 mypy==2.5.0 numpy==2.2.6
(cd eval && "$tools/bin/ruff" check --no-cache . && "$tools/bin/mypy" --cache-dir "$tools/mypy" ./*.py)

if [ -z "${ASF:-}" ]; then
  cargo build --release --locked
  ASF=$PWD/target/release/asf
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The project's own labelled prompts need nothing from outside.
env -i HOME="$scratch" "$ASF" eval eval/starter.jsonl --sources manifests --min 80 --min delivered=85 --min silent=90

if [ ! -f "$ASF_SHARED/eval/score.py" ]; then
  echo "skipped: score.py, replay.py and the word counts, as there are no evaluation sets in $ASF_SHARED"
  exit
fi
python3 -B "$ASF_SHARED/eval/score.py" --asf "$ASF" --json | python3 eval/check_quality.py
python3 -B "$ASF_SHARED/eval/replay.py" --asf "$ASF" --json | python3 eval/check_quality.py

# Every skill of the pool is indexed, and the shipped word counts are what the generator gives.
eval/prepare.py "$ASF_SHARED/eval" pool "$scratch/pool"
env -i HOME="$scratch" "$ASF" ingest "$scratch/pool" --out "$scratch/index" | grep "^Indexed 3917 skills"
eval/prepare.py "$ASF_SHARED/eval" background "$scratch/background"
cargo run --quiet --locked --example word_counts "$scratch/background" | cmp - crates/index/data/word-counts.tsv
