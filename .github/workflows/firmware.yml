name: Firmware

on:
  pull_request:
    paths: ["firmware/**", action.yml, scripts/compare-pull-request]

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./
        with:
          strategies: fast
          operations: |
            x448
            x25519
