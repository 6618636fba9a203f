# zizmor's settings for action.yml and these workflows. By default it wants every action pinned
# to a commit. These publishers' actions are named by tag instead; any other needs a commit.
rules:
  unpinned-uses:
    config:
      policies:
        actions/*: ref-pin
        github/codeql-action/*: ref-pin
        OWNER/stylo-audit: ref-pin
        "*": hash-pin
