# Builds and tests every push. A tag such as v1.2.0 also publishes the packages and the site.

name: release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # Debian 12 is the oldest system that the packages run on, so they are built there.
  debian:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          - target: linux
            commands: .ci/run && scripts/package web deb linux
          - target: windows
            commands: scripts/package web windows && scripts/check-windows
          - target: web
            commands: scripts/package web && scripts/check-web
    name: ${{ matrix.target }}
    env:
      WARPSCOPE_BUILD_CACHE: /opt/warpscope-build
      # The licences of conda-forge's libraries are read from its unpacked packages.
      MAMBA_ROOT_PREFIX: /opt/warpscope-build/mamba
    steps:
      - name: Install what a bare Debian lacks
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends bzip2 ca-certificates curl git xz-utils zstd
          curl --fail --silent --show-error --location https://micro.mamba.pm/api/micromamba/linux-64/latest |
            tar --extract --bzip2 --directory /usr/local bin/micromamba
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Keep the cross-built Qt
        uses: actions/cache@v4
        with:
          path: /opt/warpscope-build
          key: ${{ matrix.target }}-${{ hashFiles('scripts/cross-libraries', 'packaging/cross/**') }}
      - name: Build, test and package
        run: ${{ matrix.commands }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-${{ matrix.target }}
          path: build/packages
          if-no-files-found: error
      - name: Hand the test programs to a real Windows
        if: matrix.target == 'windows'
        uses: actions/upload-artifact@v4
        with:
          name: tests-windows
          path: build/windows/bin/*.exe
          retention-days: 1

  bare-roots:
    needs: debian
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages-linux
          path: build/packages
      - run: |
          sudo MIRROR=http://deb.debian.org/debian scripts/check-package \
            build/packages/*.deb build/packages/*.tar.gz

  real-windows:
    needs: debian
    runs-on: windows-latest
    timeout-minutes: 60
    steps:
      - name: Keep the line ends of the test data
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages-windows
          path: build/packages
      - uses: actions/download-artifact@v4
        with:
          name: tests-windows
          path: build/windows/bin
      - name: Run the engine's tests
        run: |
          for suite in build/windows/bin/test_*.exe; do
            "$suite" || [[ $? == 77 ]] # Those that need NVIDIA's tools are skipped.
          done
      - name: Install, run, export and uninstall
        shell: pwsh
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $folder = "$env:LOCALAPPDATA\Programs\warpscope"
          Start-Process -Wait (Get-Item build/packages/*-setup.exe) /S
          & "$folder\warpscope.exe" run "$folder\samples\10-padding.cu"
          & "$folder\warpscope.exe" export -e "a[2 * i]" -o "résultat 1.png"
          & "$folder\warpscope.exe" run "résultat 1.png"
          Start-Process -Wait "$folder\uninstall.exe" /S
          if (Test-Path "$folder\warpscope.exe") { throw "It is still installed" }

  # No package is made for macOS, so a failure here does not hold up a release.
  macos:
    runs-on: macos-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: packaging/macos/build warpscope engine_tests
      - run: ctest --preset release --parallel 3 --label-regex engine

  publish-packages:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [bare-roots, real-windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: packages-*
          path: packages
          merge-multiple: true
      - name: Attach them to the release
        working-directory: packages
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          zip --quiet --recurse-paths --move "warpscope-${GITHUB_REF_NAME#v}-web.zip" web
          sha256sum warpscope* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes warpscope* SHA256SUMS

  publish-site:
    needs: publish-packages
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages-web
      - uses: actions/upload-pages-artifact@v3
        with:
          path: web
      - id: deploy
        uses: actions/deploy-pages@v4
