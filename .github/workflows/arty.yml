name: Arty bitstreams

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: arty
  cancel-in-progress: true

jobs:
  bitstream:
    strategy:
      fail-fast: false
      matrix:
        board: [arty-a7-35, arty-a7-100]
    runs-on: ubuntu-latest
    container: debian:12 # whose Yosys the recorded clocks come from, and whose mirror has nextpnr
    timeout-minutes: 180
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-venv
      - uses: actions/checkout@v4
      - run: ./run build --board ${{ matrix.board }} --toolchain open --project arty
      - run: ./run report --board ${{ matrix.board }} --toolchain open --json >arty/report.json
      - uses: actions/upload-artifact@v4
        with:
          name: litesike-${{ matrix.board }}
          path: arty/
          if-no-files-found: error
