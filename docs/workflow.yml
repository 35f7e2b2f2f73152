# Copy this to .github/workflows/firedrill.yml.
name: firedrill
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # for the comment

concurrency:
  group: firedrill-${{ github.ref }}
  cancel-in-progress: true

jobs:
  drill:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      # Name the repository that holds your copy of firedrill, and pin a commit.
      - uses: firedrill/firedrill@main
        with:
          scenario: scenario.yaml
          args: --indexes=firestore.indexes.json
          gates: |
            findings.error == 0
            error_rate < 0.1%
          comment: true
      # The action leaves firedrill on the PATH.
      - if: ${{ !cancelled() }}
        run: firedrill lint --format github
