# Copy to .github/workflows/ in your scheduler's repository, and change the lines marked "yours".
name: scheduler gate
on: [pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.FENCELINE_REPOSITORY }} # yours: OWNER/NAME of a copy of fenceline
          ref: ${{ vars.FENCELINE_COMMIT }} # yours: a commit or tag
          path: fenceline
      - uses: mamba-org/setup-micromamba@v2
      - name: Build fenceline
        working-directory: fenceline
        run: ./bazelw build //:fenceline
      - name: Build the scheduler
        run: make scheduler # yours
      - name: Gate
        run: >
          fenceline/bazel-bin/fenceline gate --policy exec:./scheduler --baseline scheduler.baseline.json
          --markdown gate.md --junit gate.xml --html gate.html
      - name: Show the result on the run's page
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
