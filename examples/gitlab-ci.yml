# Add to .gitlab-ci.yml. It keeps no cache: GitLab's lives inside the checkout, where a merge
# request could plant profiles.

# Only a merge request's own pipeline gates the merge. Without these rules it would hold this job
# alone, and failing tests could merge. A job with `rules` of its own must allow merge requests too.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

stylo-audit:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    # Where you pushed your clone of stylo-audit. A commit id in place of main pins it.
    - pip install "git+https://github.com/OWNER/stylo-audit@main"
  script:
    # The author chooses the merge base and the target, so the default branch is what is trusted.
    - target="$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
    # In a fork's pipeline, `origin` and CI_DEFAULT_BRANCH are the fork's, which its owner writes.
    - |
      project=origin default="refs/heads/${CI_DEFAULT_BRANCH:-$target}"
      if [ "$CI_MERGE_REQUEST_PROJECT_URL" != "$CI_PROJECT_URL" ]; then
        project="$CI_MERGE_REQUEST_PROJECT_URL" default=HEAD
      fi
    - login='!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
    - >-
      git -c credential.helper="$login" fetch --quiet --no-tags "$project"
      "+refs/heads/$target:refs/stylo-audit/target" "+$default:refs/stylo-audit/trusted"
    # The first variable is set only in a pipeline for merged results.
    - head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - set -- "refs/stylo-audit/target..$head" --trusted refs/stylo-audit/trusted --fail-on high
    - rm -f stylo-audit.html
    - stylo-audit check "$@" --format html --output stylo-audit.html || true
    - stylo-audit check "$@"
  artifacts:
    when: always
    paths: [stylo-audit.html]
