# Copy to .github/workflows/stylo-audit-weekly.yml. It audits every branch and tag.
# It fails while a `high` finding is not accepted. To start from today's findings, run
# `stylo-audit accept --baseline LABEL` and commit the file that it writes.
# In a public repository, GitHub switches a schedule off after 60 days without activity.
name: stylo-audit weekly

on:
  schedule:
    - cron: "17 5 * * 1,4" # Twice, since GitHub drops a cache that goes unused for a week.
  workflow_dispatch:

permissions: {}

jobs:
  audit:
    name: stylo-audit weekly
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
