name: warnbudget
description: Check a build log against a budget of compiler warnings.
branding:
  icon: alert-triangle
  color: orange

inputs:
  log:
    description: The build logs or snapshots, one a line. Globs are expanded.
    required: true
  budget:
    description: The budget file. Default, the nearest budgets/default.yaml.
    default: ""
  since:
    description: A git ref. Sites on lines changed since it are annotated first. Needs fetch-depth 0.
    default: ""
  arguments:
    description: Further options for `warnbudget check`, one a line, such as --build-dir=build.
    default: ""

outputs:
  exit-code:
    description: 0 within budget, 1 over, 2 bad input, 3 avalanche, 4 incomplete log.
    value: ${{ steps.check.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install warnbudget
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/warnbudget"
        "$RUNNER_TEMP/warnbudget/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the log
      id: check
      shell: bash
      env:
        INPUT_LOG: ${{ inputs.log }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        options=(--report github=- --report "markdown=$GITHUB_STEP_SUMMARY")
        if [ -n "$INPUT_BUDGET" ]; then options+=("--budget=$INPUT_BUDGET"); fi
        if [ -n "$INPUT_SINCE" ]; then options+=("--since=$INPUT_SINCE"); fi
        while read -r option; do
          if [ -n "$option" ]; then options+=("$option"); fi
        done <<<"$INPUT_ARGUMENTS"
        logs=()
        while read -r pattern; do
          if [ -z "$pattern" ]; then continue; fi
          # A pattern that matches nothing is passed on, so that a missing log is an error.
          while IFS= read -r log; do logs+=("$log"); done < <(compgen -G "$pattern" || printf '%s\n' "$pattern")
        done <<<"$INPUT_LOG"
        code=0
        "$RUNNER_TEMP/warnbudget/bin/warnbudget" check "${options[@]}" -- "${logs[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        exit "$code"
