# Copy to .github/workflows/ of one repository, to audit every branch and tag of an organisation.
# The report quotes their code and the cache holds copies: run this in a private repository.
name: stylo-audit many

on:
  schedule:
    - cron: "17 5 * * 1,4" # GitHub drops a cache that goes unused for a week.
  workflow_dispatch:

permissions: {}

jobs:
  audit:
    name: stylo-audit many
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          repository: OWNER/stylo-audit # where you pushed your clone
          ref: main # A commit id pins it.
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install the locked dependencies
        run: "pip install --require-hashes --only-binary :all: -r action-requirements.txt"
      - uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/cache
          key: stylo-audit-many/${{ github.run_id }}/${{ github.run_attempt }}
          restore-keys: stylo-audit-many/
      - name: Audit
        env:
          # It must read the contents of all repositories. The job's own token would miss the
          # other private ones.
          GITHUB_TOKEN: ${{ secrets.AUDIT_TOKEN }}
          STYLO_AUDIT_CACHE: ${{ runner.temp }}/cache
        run: |
          : "${GITHUB_TOKEN:?set the secret AUDIT_TOKEN}"
          python -m stylo_audit audit --org "$GITHUB_REPOSITORY_OWNER" --since "2 weeks ago" \
            --fail-on high --format html --output report.html
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: ${{ runner.temp }}/cache
          key: stylo-audit-many/${{ github.run_id }}/${{ github.run_attempt }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: stylo-audit
          path: report.html
