# Add to .gitlab-ci.yml. It expects laranex in the Gemfile.
schema:
  image: ruby:3.4
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0 # The merge base is in the history.
  before_script:
    - bundle install
  script:
    # A merged-results pipeline has the target branch merged in, so its tip is the base.
    - BASE="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - bundle exec laranex build --output schema-viewer.json
    - bundle exec laranex diff "$BASE" --format markdown > schema-diff.md
    - bundle exec laranex diff "$BASE" --fail-on breaking,risky,unexplained
    - bundle exec laranex lint --since "$BASE"
  artifacts:
    when: always
    expose_as: schema
    paths:
      - schema-diff.md
      - schema-viewer.json
