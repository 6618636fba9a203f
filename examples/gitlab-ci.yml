# Add to .gitlab-ci.yml. It keeps no cache: GitLab's lives inside the checkout, where a merge
# request could plant profiles.
stylo-audit:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  before_script:
    - pip install "git+https://github.com/OWNER/stylo-audit@v0.1.0"
  script:
    # The first variable of each pair is set only in a pipeline for merged results.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - head="${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
    - rm -f stylo-audit.html
    - stylo-audit check "$base..$head" --format html --output stylo-audit.html || true
    - stylo-audit check "$base..$head"
  artifacts:
    when: always
    paths: [stylo-audit.html]
