name: firedrill
description: Simulate a Firestore scenario, judge its gates, and compare it with the pull request's base.
branding: {icon: activity, color: orange}

inputs:
  scenario:
    description: The scenario file, or for capacity a trace.
    required: true
  command:
    description: run or capacity.
    default: run
  gates:
    description: Gates besides the scenario's, one on each line.
    default: ""
  args:
    description: More arguments for the command, one on each line, as in --scale=10.
    default: ""
  base:
    description: The commit whose scenario to compare with. If it is empty, nothing is compared.
    default: ${{ github.event.pull_request.base.sha }}
  compare-args:
    description: Arguments for compare, one on each line, as in --bill-tolerance=20%.
    default: ""
  name:
    description: The name of the results' folder, their artifact and their comment. Each use in a workflow needs its own.
    default: firedrill-results
  comment:
    description: Whether to keep a comment with the results on the pull request. It needs permission to write pull requests.
    default: "false"
  token:
    description: The token for that comment.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The command's exit code or, if that is 0, the comparison's.
    value: ${{ steps.drill.outputs.exit-code }}
  folder:
    description: The folder that holds run/, and any base/ and comparison/.
    value: ${{ steps.drill.outputs.folder }}

# Inputs reach the scripts only as variables, so that none can be read as a command.
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/identify.sh"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/firedrill-bin
        key: ${{ steps.source.outputs.key }}
    # A job's own Go is left in place. It fetches the toolchain that the build needs.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.has-go != 'true'
      uses: actions/setup-go@v6
      with: {go-version: stable, cache: false}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env: {CGO_ENABLED: "0", GOTOOLCHAIN: auto, GOWORK: "off"}
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/firedrill-bin/" ./cmd/firedrill
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/firedrill-bin
        key: ${{ steps.source.outputs.key }}

    - id: drill
      shell: bash
      env:
        SCENARIO: ${{ inputs.scenario }}
        COMMAND: ${{ inputs.command }}
        GATES: ${{ inputs.gates }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ inputs.base }}
        COMPARE_ARGS: ${{ inputs.compare-args }}
        NAME: ${{ inputs.name }}
      run: |
        echo "$RUNNER_TEMP/firedrill-bin" >> "$GITHUB_PATH"
        PATH="$RUNNER_TEMP/firedrill-bin:$PATH" bash "$GITHUB_ACTION_PATH/.github/action/drill.sh"
    - if: ${{ !cancelled() && steps.drill.outputs.folder != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.drill.outputs.folder }}
    - if: ${{ !cancelled() && steps.drill.outputs.folder != '' && inputs.comment == 'true' && github.event.pull_request }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        FOLDER: ${{ steps.drill.outputs.folder }}
        NAME: ${{ inputs.name }}
      run: |
        bash "$GITHUB_ACTION_PATH/.github/action/comment.sh" ||
          echo "::warning::firedrill could not comment. That needs pull-requests: write, which a fork's pull request never has."
