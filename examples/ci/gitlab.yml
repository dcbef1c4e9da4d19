# Add to .gitlab-ci.yml, and set these CI/CD variables:
#   PROOFMARK_GIT_URL    your own copy of Proofmark's repository
#   PROOFMARK_MODEL_URL  the model server, with PROOFMARK_API_KEY if it has a key
#   GITLAB_TOKEN         masked: an access token with the api scope. CI_JOB_TOKEN cannot write comments.
proofmark:
  image: node:22
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_DRAFT != "true"
  # One review at a time for each request, so that two runs never post the same comment.
  resource_group: proofmark-$CI_MERGE_REQUEST_IID
  interruptible: true
  variables:
    # Proofmark fetches the change itself, and none of the change's files may steer npm.
    GIT_STRATEGY: none
  script:
    - tool=$(mktemp -d)
    - git clone --quiet --depth 1 "$PROOFMARK_GIT_URL" "$tool"
    - (cd "$tool" && npm ci --ignore-scripts && npm run build)
    - >
      node "$tool/dist/cli/main.js" review "$CI_MERGE_REQUEST_PROJECT_URL/-/merge_requests/$CI_MERGE_REQUEST_IID"
      --post --model-url "$PROOFMARK_MODEL_URL" --format codequality > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
