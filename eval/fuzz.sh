#!/usr/bin/env bash
# Fuzzes each parser for SECONDS (default 600). Needs `cargo install --locked cargo-fuzz`.
# Usage: eval/fuzz.sh [SECONDS [TARGET...]]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(frontmatter index listing)
# The index target catches the panics of the fst crate, which a release build would abort on.
export CARGO_PROFILE_RELEASE_PANIC=unwind

for target in "${targets[@]}"; do
  seeds=$(echo crates/*/fuzz/seeds/"$target")
  fuzz=${seeds%/seeds/*}
  mkdir -p "$fuzz/corpus/$target"
  cp "$seeds"/* "$fuzz/corpus/$target"
  # No sanitizer, since that needs nightly Rust and the parsers have no unsafe code.
  cargo fuzz run --fuzz-dir "$fuzz" --features libfuzzer-sys/link_libfuzzer --sanitizer none "$target" -- \
    -max_total_time="$seconds" -timeout=5 -rss_limit_mb=1024
done
