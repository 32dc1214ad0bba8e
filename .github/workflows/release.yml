name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  dist:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the CUDA Toolkit
        run: |
          micromamba create --yes --prefix /opt/cuda --override-channels --channel conda-forge \
            cuda-version=13.0 cuda-nvcc-impl libcublas-dev libcurand-dev libcusparse-dev
          echo /opt/cuda/bin >>"$GITHUB_PATH"
      - run: ./dev dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  # On a system that has none of the libraries, with a wheel for one Python and with the wheel for all from 3.12 on.
  test:
    needs: dist
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist/
      - run: pip install -r tests/python/requirements.txt
      - run: pip install --no-index --only-binary kronket --find-links dist kronket
      - run: python -m pytest tests

  release:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist/
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
