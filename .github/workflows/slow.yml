name: Slow tests

on:
  schedule:
    - cron: "17 2 * * 0,3" # twice a week, since GitHub drops a cache after seven idle days
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: slow

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        group: # those of tests/support/groups.py
          - routes-100t-small
          - routes-100t-sqisign
          - routes-large
          - routes-35t
          - ulx3s
          - boards
          - answers-small
          - answers-610
          - answers-751
          - compressed
          - mike
          - sike
          - signing
          - schemes
          - lab
          - figures
          - proofs
          - engine
          - constant-time
          - firmware
          - builds-100t
          - builds-35t
          - builds-other
          - soc
          - embed
          - software-answers
          - software-fields
          - software
    runs-on: ubuntu-latest
    container: debian:12 # whose tools the recorded figures come from
    timeout-minutes: 120
    env:
      LITESIKE_HOME: /var/cache/litesike
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git python3 python3-venv zstd
      - uses: actions/checkout@v4
      # Each build lies under a digest of its inputs, so an older cache is never wrong.
      - uses: actions/cache/restore@v4
        with:
          path: /var/cache/litesike/cache
          key: slow-${{ matrix.group }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: slow-${{ matrix.group }}-
      - run: touch /tmp/started && ./run test --group ${{ matrix.group }} --durations=10
      # A build's manifest has the date of its last use. Keeping only this run's stops the cache from growing.
      - if: success()
        run: find "$LITESIKE_HOME/cache" -mindepth 2 -maxdepth 2 -name .manifest ! -newer /tmp/started -printf '%h\0' | xargs -0 rm -rf
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: /var/cache/litesike/cache
          key: slow-${{ matrix.group }}-${{ github.run_id }}-${{ github.run_attempt }}
