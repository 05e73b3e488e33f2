# Copy to .github/workflows/schema.yml. It expects laranex in the Gemfile.
name: Schema

on: pull_request

permissions:
  contents: read

jobs:
  schema:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The merge base is in the history.
      - uses: ruby/setup-ruby@v1
        with:
          bundler-cache: true
      - name: Build the snapshot
        run: bundle exec laranex build --output "$RUNNER_TEMP/schema-viewer.json"
      - uses: actions/upload-artifact@v7
        with:
          name: schema
          path: ${{ runner.temp }}/schema-viewer.json
      - name: Review the migrations and the dump
        run: bundle exec laranex diff "$BASE..." --format markdown --fail-on breaking,risky,unexplained >> "$GITHUB_STEP_SUMMARY"
      - name: Lint what is new
        if: ${{ !cancelled() }}
        run: bundle exec laranex lint --since "$BASE..." --format github
