# A tag such as v0.1.0 drafts a release with the executables, the npm tarball and the wheel of each platform.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # An old Linux, since the bindings need at least the glibc that they were built against.
        include:
          - { runner: ubuntu-22.04, os: linux, cpu: x64 }
          - { runner: ubuntu-22.04-arm, os: linux, cpu: arm64 }
          - { runner: macos-15, os: darwin, cpu: arm64 }
          - { runner: macos-15-intel, os: darwin, cpu: x64 }
          - { runner: windows-2025, os: win32, cpu: x64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      ASF: target/release/asf${{ matrix.suffix }}
      ASF_HOOK: target/release/asf-hook${{ matrix.suffix }}
      PLATFORM: ${{ matrix.os }}-${{ matrix.cpu }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup default 1.95

      - name: Build the executables and try one
        run: |
          cargo build --release --locked
          "$ASF" query "scan this repo for hardcoded secrets" --sources manifests --format mcp | grep inputSchema
      - name: Check that it has the tag's version
        if: github.ref_type == 'tag'
        run: test "$("$ASF" --version)" = "asf ${GITHUB_REF_NAME#v}"
      - name: Check that the hook is static
        if: matrix.os == 'linux'
        run: test "$(readelf --program-headers "$ASF_HOOK" | grep -c INTERP)" = 0
      - name: Pack them
        run: |
          mkdir -p dist "asf-$PLATFORM/completions"
          cp "$ASF" "$ASF_HOOK" LICENSE NOTICE README.md "asf-$PLATFORM"
          "$ASF" man --out "asf-$PLATFORM/man"
          for shell in bash zsh fish powershell; do
            "$ASF" completions "$shell" >"asf-$PLATFORM/completions/asf.$shell"
          done
          tar -czf "dist/asf-$PLATFORM.tar.gz" "asf-$PLATFORM"

      - name: Pack and test the Node package
        working-directory: bindings/node
        run: |
          npm ci --ignore-scripts
          npm pkg set 'os[]=${{ matrix.os }}' 'cpu[]=${{ matrix.cpu }}' \
            'bin.asf-hook=native/asf-hook${{ matrix.suffix }}' \
            'bin.asf=native/asf${{ matrix.suffix }}' 'bin.agent-skill-finder=native/asf${{ matrix.suffix }}'
          npm pack
          npm test
          mv agent-skill-finder-*.tgz "../../dist/agent-skill-finder-$PLATFORM.tgz"

      - name: Build the wheel and try it
        run: |
          python -m pip wheel --wheel-dir dist ./bindings/python
          python -m pip install dist/*.whl
          python -c "import asf; assert asf.Router(asf.build_index(sources=['manifests'])).find('scan for secrets')"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.PLATFORM }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum -- *.tar.gz *.tgz *.whl >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
