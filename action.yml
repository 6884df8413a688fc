name: warnbudget
description: Check a build against a budget of compiler warnings. Needs bash, and Python 3.10 or later with pip or venv.
branding:
  icon: alert-triangle
  color: orange

inputs:
  log:
    description: The build logs or snapshots, one a line. Globs are expanded.
    default: ""
  build:
    description: A build folder with compile_commands.json. What the logs and the cache do not cover is compiled.
    default: ""
  cache:
    description: With a build folder, where results are kept. Save and restore it with actions/cache.
    default: ""
  config:
    description: The budget's config to judge by. Default, the one for the compiler of the build.
    default: ""
  lanes:
    description: Several configs at once, as NAME=LOG, one a line. A glob or a build folder may stand for LOG.
    default: ""
  budget:
    description: The budget file. Default, the nearest budgets/default.yaml.
    default: ""
  since:
    description: A git ref. Sites that are new since it are annotated first. Needs fetch-depth 0.
    default: ""
  arguments:
    description: Further options for `warnbudget check`, one a line, such as --report=html=warnings.html.
    default: ""
  python:
    description: The Python to run on. Default, the first on PATH that is 3.10 or later.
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
        # Python runs a folder that has a __main__.py, and -I keeps the project's own modules out of it.
        cp "$home/packages/warnbudget/__main__.py" "$home/packages"
        mkdir -p "$home/bin"
        printf '#!/usr/bin/env bash\nexec %q -I %q "$@"\n' "$python" "$home/packages" >"$home/bin/warnbudget"
        chmod +x "$home/bin/warnbudget"
    - name: Check the build
      id: check
      shell: bash
      env:
        INPUT_LOG: ${{ inputs.log }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_LANES: ${{ inputs.lanes }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        options=(--report github=- --report "markdown=$GITHUB_STEP_SUMMARY")
        add_each_line() {
          while read -r line; do
            if [ -n "$line" ]; then options+=("$1$line"); fi
          done <<<"$2"
        }
        add_each_line -p "$INPUT_BUILD"
        add_each_line --cache= "$INPUT_CACHE"
        add_each_line --config= "$INPUT_CONFIG"
        add_each_line --lane= "$INPUT_LANES"
        add_each_line --budget= "$INPUT_BUDGET"
        add_each_line --since= "$INPUT_SINCE"
        add_each_line "" "$INPUT_ARGUMENTS"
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
