name: warnbudget
description: Check a build against a budget of compiler warnings. Needs bash, and Python 3.10 or later with pip or venv.
branding:
  icon: alert-triangle
  color: orange

inputs:
  command:
    description: check, update, or survey. A survey writes snapshots/CONFIG.json for a later job to check.
    default: check
  log:
    description: Build logs or snapshots, one a line. Globs are expanded, and ** matches any depth.
    default: ""
  build:
    description: Build folders with compile_commands.json, one a line. Default, those that the budget names.
    default: ""
  config:
    description: The budget's config to use. Default, the one for the build's folder or compiler.
    default: ""
  lanes:
    description: Several configs at once, as NAME=LOG, one a line. A glob or a build folder may stand for LOG.
    default: ""
  budget:
    description: The budget file. Default, the nearest budgets/default.yaml.
    default: ""
  since:
    description: A git ref. The report names the sites and budget changes that are new since it. Needs fetch-depth 0.
    default: ""
  comment:
    description: With true, check keeps one comment on the pull request up to date. Needs pull-requests write permission.
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  cache:
    description: A folder for compile results that you keep yourself. Default, the action restores and saves its own.
    default: ""
  arguments:
    description: Further options for the command, one a line, such as --report=html=warnings.html.
    default: ""
  python:
    description: The Python to run on. Default, the first on PATH that is 3.10 or later.
    default: ""

outputs:
  exit-code:
    description: 0 within budget, 1 over, 2 bad input, 3 avalanche, 4 incomplete input.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install warnbudget
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
      run: |
        refuse() {
          echo "::error title=warnbudget::$1 Run actions/setup-python first, or set the input python."
          exit 2
        }
        home="$RUNNER_TEMP/warnbudget"
        names=(python3 python python3.{14..10})
        if [ -n "$INPUT_PYTHON" ]; then names=("$INPUT_PYTHON"); fi
        python=
        for name in "${names[@]}"; do
          if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
            python=$(command -v "$name")
            break
          fi
        done
        if [ -z "$python" ]; then refuse "None of ${names[*]} is Python 3.10 or later."; fi
        # Build containers often have only one of pip and venv. A venv is made only for the pip in it.
        pip=$python
        if ! "$python" -m pip --version >/dev/null 2>&1; then
          "$python" -m venv "$home/venv" >/dev/null 2>&1 || refuse "$python has neither pip nor venv."
          pip="$home/venv/bin/python"
          if [ -d "$home/venv/Scripts" ]; then pip="$home/venv/Scripts/python"; fi
        fi
        "$pip" -m pip install --quiet --upgrade --target "$home/packages" "$GITHUB_ACTION_PATH"
        # Python can run a folder that has a __main__.py. With -I, the project's own modules cannot replace ours.
        cp "$home/packages/warnbudget/__main__.py" "$home/packages"
        mkdir -p "$home/bin"
        printf '#!/usr/bin/env bash\nexec %q -I %q "$@"\n' "$python" "$home/packages" >"$home/bin/warnbudget"
        chmod +x "$home/bin/warnbudget"
    - name: Restore the cache
      id: restore
      # Logs and snapshots need no compiles, and a folder that the user names is theirs to keep.
      if: (inputs.build || !inputs.log) && !inputs.cache && !env.WARNBUDGET_CACHE
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/warnbudget/cache
        key: warnbudget/${{ github.job }}/${{ inputs.config || strategy.job-index }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: warnbudget/${{ github.job }}/${{ inputs.config || strategy.job-index }}/
    - name: Run warnbudget
      id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LOG: ${{ inputs.log }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_LANES: ${{ inputs.lanes }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        home="$RUNNER_TEMP/warnbudget"
        export WARNBUDGET_CACHE=${INPUT_CACHE:-${WARNBUDGET_CACHE:-$home/cache}}
        options=()
        add_each_line() {
          while read -r line; do
            if [ -n "$line" ]; then options+=("$1$line"); fi
          done <<<"$2"
        }
        command=${INPUT_COMMAND:-check}
        case $command in
          check)
            rm -f "$home/comment.md"
            options=(--report github=- --report "markdown=$GITHUB_STEP_SUMMARY" --report "markdown=$home/comment.md")
            add_each_line --since= "$INPUT_SINCE"
            ;;
          survey)
            options=(-o "snapshots/${INPUT_CONFIG:-default}.json")
            add_each_line --since= "$INPUT_SINCE"
            ;;
          update) ;;
          *)
            echo "::error title=warnbudget::The input command must be check, survey or update."
            echo "exit-code=2" >>"$GITHUB_OUTPUT"
            exit 2
            ;;
        esac
        add_each_line -p "$INPUT_BUILD"
        add_each_line --config= "$INPUT_CONFIG"
        add_each_line --lane= "$INPUT_LANES"
        add_each_line --budget= "$INPUT_BUDGET"
        add_each_line "" "$INPUT_ARGUMENTS"
        # The bash 3 of macOS has no **.
        if [ "${BASH_VERSINFO[0]}" -gt 3 ]; then shopt -s globstar; fi
        logs=()
        while read -r pattern; do
          # With IFS empty a name may hold spaces. A pattern that matches nothing stays, so a missing log is an error.
          IFS=
          for log in $pattern; do logs+=("$log"); done
          unset IFS
        done <<<"$INPUT_LOG"
        code=0
        "$RUNNER_TEMP/warnbudget/bin/warnbudget" "$command" "${options[@]}" -- "${logs[@]}" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"
        if [ -d "$home/cache" ]; then echo "has-cache=true" >>"$GITHUB_OUTPUT"; fi
        exit "$code"
    # actions/cache would save only when the job passes, and a failed check is the one that runs again.
    - name: Save the cache
      if: ${{ !cancelled() && steps.restore.outputs.cache-primary-key && steps.run.outputs.has-cache }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/warnbudget/cache
        key: ${{ steps.restore.outputs.cache-primary-key }}
    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && inputs.command == 'check' && github.event.pull_request.number }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        # The comment's first line, by which the next run of this job finds it.
        MARKER: <!-- warnbudget ${{ github.job }} ${{ inputs.config || strategy.job-index }} -->
        MAY_BE_A_PERSONS_TOKEN: ${{ inputs.token != github.token }}
      run: |
        # A fork's token is read-only. The comment never decides whether the job passes.
        do_without() {
          echo "::notice title=warnbudget::No comment was written, so see the step summary." \
            "A comment needs gh and pull-requests: write, which a fork does not get."
          exit 0
        }
        report="$RUNNER_TEMP/warnbudget/comment.md"
        body() {
          echo "$MARKER"
          # An earlier PASS must not stay up when this run has no verdict.
          cat "$report" 2>/dev/null || echo "warnbudget could not check this commit. The job's log says why."
        }
        issues="repos/$GITHUB_REPOSITORY/issues"
        # The job's own token writes as a bot. A person who copies the marker must not get to edit the verdict.
        ours='.[] | select(.body | startswith(env.MARKER))
          | select(.user.type != "User" or env.MAY_BE_A_PERSONS_TOKEN == "true") | .id'
        ids=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours") || do_without
        if [ -n "$ids" ]; then
          request=(--method PATCH "$issues/comments/${ids%%$'\n'*}")
        else
          request=(--method POST "$issues/$PULL_REQUEST/comments")
        fi
        body | gh api "${request[@]}" --field body=@- --silent || do_without
