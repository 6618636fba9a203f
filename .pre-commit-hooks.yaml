# `verbose` because the framework hides what a passing hook prints, and a warning passes.
- id: stylo-audit
  name: stylo-audit
  description: Says whether the staged change looks like the work of its author.
  entry: stylo-audit hook pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: stylo-audit-commit-msg
  name: stylo-audit (with the message)
  description: Says whether the staged change and its message look like the work of their author.
  entry: stylo-audit hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0

- id: stylo-audit-pre-push
  name: stylo-audit (pushed commits)
  description: Says whether each commit that the remote lacks looks like the work of its author.
  entry: stylo-audit hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
  minimum_pre_commit_version: 3.2.0
