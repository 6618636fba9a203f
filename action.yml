name: stylo-audit
description: Flags commits that do not look like the work of the person they name.
branding:
  icon: user-check
  color: gray-dark

inputs:
  budget:
    description: The share of honest commits that may be flagged, as in 0.01. Overrides the settings.
    default: ""
  fail-on:
    description: >-
      The least severity that fails the step: high, medium or low. Overrides the settings.
      Without either, high. An error always fails it.
    default: ""
  fail-on-mismatch:
    description: With false, no finding fails the step. With true and no fail-on, every one does.
    default: ""
  config:
    description: A settings file from outside the checkout, in place of the repository's own.
    default: ""
  deps:
    description: >-
      Whether to also check what the repository pins from git: the pins that a pull request or a
      push changes, and on a schedule all of them.
    default: "false"
  upload-sarif:
    description: Whether to send findings to code scanning. A refusal is a warning.
    default: "true"
  upload-report:
    description: Whether to keep the HTML report as an artifact.
    default: "true"
  path:
    description: The checkout, relative to the workspace.
    default: .
  token:
    description: >-
      Fetches missing history where the checkout has kept no credentials, and in an audit asks
      GitHub who pushed.
    default: ${{ github.token }}

outputs:
  commits:
    description: How many commits were looked at.
    value: ${{ steps.check.outputs.commits }}
  mismatch:
    description: How many are findings.
    value: ${{ steps.check.outputs.mismatch }}
  high:
    description: How many of those have high severity.
    value: ${{ steps.check.outputs.high }}
  medium:
    description: How many of those have medium severity.
    value: ${{ steps.check.outputs.medium }}
  low:
    description: How many of those have low severity.
    value: ${{ steps.check.outputs.low }}
  match:
    description: How many are like their author's earlier commits.
    value: ${{ steps.check.outputs.match }}
  insufficient:
    description: How many had too little history or content to judge.
    value: ${{ steps.check.outputs.insufficient }}
  unknown-author:
    description: How many name an author with no history.
    value: ${{ steps.check.outputs.unknown-author }}
  skipped:
    description: How many were skipped, accepted findings included.
    value: ${{ steps.check.outputs.skipped }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.check.outputs.sarif }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.check.outputs.html }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.json }}

# The checkout is untrusted. Python runs outside it and isolated (-I), so that none of its files
# is imported, and profiles live outside it, so that it can bring none.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install stylo-audit
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # What setup-python would have set, had it been let change the job's environment.
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        unset PYTHONPATH PYTHONHOME  # pip starts Python again, without -I
        venv=$(mktemp -d "$RUNNER_TEMP/stylo-audit-venv-XXXXXX")
        "$PYTHON" -I -m venv --without-pip "$venv"
        "$PYTHON" -I -m pip --python "$venv" install --quiet --no-compile \
          --require-hashes --only-binary :all: -r "$GITHUB_ACTION_PATH/action-requirements.txt"
        # The package runs from where it is: a build would fetch tools that the lock does not cover.
        packages=$("$venv/bin/python" -I -c 'import site; print(site.getsitepackages()[0])')
        echo "$GITHUB_ACTION_PATH" > "$packages/stylo-audit.pth"
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        echo "python=$venv/bin/python" >> "$GITHUB_OUTPUT"

    - id: prepare
      name: Complete the history
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$PYTHON" -I -m stylo_audit action prepare

    - id: restore
      if: steps.prepare.outputs.restore == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/stylo-audit-cache
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}

    - id: restore-record
      if: steps.prepare.outputs.record-key != ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/stylo-audit-checked
        key: ${{ steps.prepare.outputs.record-key }}
        restore-keys: ${{ steps.prepare.outputs.record-prefix }}

    - id: check
      name: Check the commits
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        STYLO_AUDIT_CACHE: ${{ runner.temp }}/stylo-audit-cache
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_DEPS: ${{ inputs.deps }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_MISMATCH: ${{ inputs.fail-on-mismatch }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        INPUT_UPLOAD_REPORT: ${{ inputs.upload-report }}
      run: |
        "$PYTHON" -I -m stylo_audit action check

    - id: save
      if: steps.prepare.outputs.save == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/stylo-audit-cache
        key: ${{ steps.prepare.outputs.cache-key }}

    - id: sarif
      if: steps.check.outputs.upload-sarif == 'true'
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: stylo-audit
        checkout_path: ${{ steps.check.outputs.checkout }}

    - id: refused
      name: Say that code scanning refused
      if: steps.sarif.outcome == 'failure'
      shell: bash
      run: |
        echo "::warning title=stylo-audit::Code scanning did not take the results; see the summary." \
          "Grant security-events: write and enable code scanning, or set upload-sarif: false."

    - id: artifact
      if: steps.check.outputs.artifact != ''
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.check.outputs.artifact }}
        path: ${{ steps.check.outputs.html }}
        overwrite: true

    - id: unkept
      name: Say that the report was not kept
      if: steps.artifact.outcome == 'failure'
      shell: bash
      run: |
        echo "::warning title=stylo-audit::The HTML report could not be kept; see the summary." \
          "Check the storage quota, or set upload-report: false."

    # Last, so that the commits of a run that was cancelled or broke are checked again.
    - id: save-record
      if: steps.prepare.outputs.record-key != ''
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/stylo-audit-checked
        key: ${{ steps.prepare.outputs.record-key }}

    - id: fail
      name: Fail on a severe finding
      if: steps.check.outputs.fail != ''
      shell: bash
      env:
        CAUSE: ${{ steps.check.outputs.fail }}
      run: |
        echo "::error title=stylo-audit::$CAUSE; see the summary."
        exit 1
