name: Curvebench
description: >-
  Compares a pull request's firmware with its merge base in simulators, and writes the report to
  the job's summary. It needs no server.

inputs:
  folder:
    description: The folder with curvebench.toml. At the top, firmware/ is tried too.
    default: .
  targets:
    description: Names or patterns, one on each line. By default, all in the manifest.
    default: ""
  operations:
    description: Names or patterns, one on each line. By default, all in the manifest.
    default: ""
  strategies:
    description: Names or patterns, one on each line. By default, all in the manifest.
    default: ""
  accept:
    description: If true, intended changes such as a slowdown pass. A wrong answer never does.
    default: "false"

outputs:
  verdict:
    description: pass, fail, incomplete, or error if no comparison could be made.
    value: ${{ steps.compare.outputs.verdict }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.compare.outputs.report }}

runs:
  using: composite
  steps:
    - name: Let bubblewrap make user namespaces
      shell: bash
      run: |
        setting=kernel.apparmor_restrict_unprivileged_userns
        if [[ $RUNNER_ENVIRONMENT == github-hosted && $(sysctl -n $setting 2>/dev/null) == 1 ]]; then
          sudo sysctl $setting=0
        fi

    # An editable install, since a wheel would need the dashboard to be built.
    - name: Install Curvebench and the compilers
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        scripts/system-packages run
        python3 -m venv "$RUNNER_TEMP/curvebench"
        "$RUNNER_TEMP/curvebench/bin/pip" install --quiet --disable-pip-version-check \
          --no-compile --constraint requirements.lock --editable .

    - name: Compare with the merge base
      id: compare
      shell: bash
      working-directory: ${{ inputs.folder }}
      env:
        HEAD_SHA: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref || github.event.merge_group.base_ref }}
        TARGETS: ${{ inputs.targets }}
        OPERATIONS: ${{ inputs.operations }}
        STRATEGIES: ${{ inputs.strategies }}
        ACCEPT: ${{ inputs.accept }}
      run: PATH="$RUNNER_TEMP/curvebench/bin:$PATH" "$GITHUB_ACTION_PATH/scripts/compare-pull-request"
