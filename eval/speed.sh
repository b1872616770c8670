#!/usr/bin/env bash
# Runs every speed benchmark on Linux. Needs 4 GB of disk and 8 GB of memory for the large catalog.
# Usage: eval/speed.sh DATA, the folder with pool.jsonl.gz
set -euo pipefail
data=$(realpath "${1:?the folder with pool.jsonl.gz}")
cd "$(dirname "$0")/.."
work=$PWD/target/speed
asf=$PWD/target/release/asf
bench=$PWD/target/optimized/asf-bench

cargo build --release --locked
cargo build --profile optimized --locked --package asf-bench
[ -d "$work/venv" ] || python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet bm25s==0.3.17 PyStemmer==3.1.0 ratel-ai==0.12.0 ./bindings/python
for input in prompts pool 3917 39170 150000; do
  [ -e "$work/$input" ] || eval/prepare.py "$data" "$input" "$work/$input"
done

"$bench" pool "$asf" "$work/pool" "$work/prompts"
"$bench" texts "$work/pool" > "$work/texts"
"$work/venv/bin/python" eval/python_peers.py "$work/pool" "$work/texts" "$work/prompts"
"$bench" large "$asf" "$work/150000" "$work/prompts"
eval/growth.py "$asf" "$work/3917" "$work/39170"
node eval/gateway_latency.mjs "$asf"
