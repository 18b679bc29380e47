# Runs the agent of a pull request and that of its base branch, compares them, comments and gates.
name: Web agent
on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  AGENT: agent.py
  FLAGS: --intent detail --blind
  # Use --fail-on-regression if your agent always gives the same answers.
  GATE: --fail-if-worse

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          path: head
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the agent's requirements, with bananalyze among them
        run: |
          pip install -r head/requirements.txt
          python -m playwright install --with-deps --only-shell chromium
      - name: Run both agents
        # Exit code 1 says only that some example failed. The comparison is the gate.
        # Each run is labelled with its branch, which is its name in the comment.
        run: |
          read -ra flags <<< "$FLAGS"
          (cd base && bananalyze "$AGENT" "${flags[@]}" --label "$GITHUB_BASE_REF" --out ../runs/base) || [ $? -eq 1 ]
          (cd head && bananalyze "$AGENT" "${flags[@]}" --label "$GITHUB_HEAD_REF" --out ../runs/head) || [ $? -eq 1 ]
      - name: Compare them
        run: bananalyze compare runs/base runs/head --markdown comment.md --html runs/comparison.html "$GATE"
      - name: Comment
        # The token of a pull request from a fork cannot write, so that gets the job summary alone.
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          if [ "$IS_FORK" != true ]; then
            gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md --edit-last --create-if-none
          fi
      - name: Keep both runs, with comparison.html, which shows their answers side by side
        uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: runs
          path: runs
