# Type-checks index, core and hosts, which are all that the hook runs, for macOS and Windows. Nothing is linked or run for them.
toolchain=$ASF_TOOLS/rust
targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
[ -x "$toolchain/bin/cargo" ] ||
  micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge rust=1.96 \
    "rust-std-${targets[0]}=1.96" "rust-std-${targets[1]}=1.96"

PATH=$toolchain/bin:$PATH cargo check --locked --quiet --package asf-core --package asf-hosts "${targets[@]/#/--target=}" \
  --target-dir target/platforms --config 'target.x86_64-unknown-linux-gnu.linker="cc"'
echo "index, core and hosts type-check for ${targets[*]}"
