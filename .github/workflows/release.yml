# A version tag builds a binary and a platform gem for each system, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Linked statically, so that one gem serves every distribution.
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, platform: x86_64-linux }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, platform: aarch64-linux }
          - { runner: macos-15, target: aarch64-apple-darwin, platform: arm64-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, platform: x86_64-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v7
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.4"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools && echo CC=musl-gcc >> "$GITHUB_ENV"
      - name: Build
        run: |
          rustup update stable
          rustup target add "$TARGET"
          cargo build --release --locked --target "$TARGET"
      - name: Wrap and try
        run: |
          gem=$(packaging/build-gem "target/$TARGET/release/laranex" "$PLATFORM" dist)
          packaging/try-gem "$gem"
          tar -czf "dist/laranex-$GITHUB_REF_NAME-$PLATFORM.tar.gz" -C "target/$TARGET/release" laranex
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
