# Copy to .github/workflows/stylo-audit.yml.
name: stylo-audit

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # A change of base is an edit.
  merge_group:
  push:
    # Checks direct pushes and what skipped its run, and saves profiles for pull requests.
    branches: [main]

permissions: {}

jobs:
  check:
    name: stylo-audit
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write # to upload SARIF
      actions: read # to upload SARIF from a private repository
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/stylo-audit@main # where you pushed your clone; a commit id pins it
