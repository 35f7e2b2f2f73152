#!/usr/bin/env bash
# Runs the scenario, runs it again as it is at the base commit, and compares the two. action.yml describes the variables.
# shellcheck disable=SC2153 # the names in capitals come from the environment
set -eo pipefail

refuse() { echo "::error::$1"; exit 2; }
[[ $COMMAND == run || $COMMAND == capacity ]] || refuse "command must be run or capacity"
[[ $NAME =~ ^[A-Za-z0-9][A-Za-z0-9._-]*$ ]] || refuse "name may hold only letters, digits, dots, dashes and underscores"

args=() gates=() compare_args=()
while read -r line; do [[ -z $line ]] || args+=("$line"); done <<< "$ARGS"
while read -r line; do [[ -z $line ]] || gates+=("--gate=$line"); done <<< "$GATES"
while read -r line; do [[ -z $line ]] || compare_args+=("$line"); done <<< "$COMPARE_ARGS"

folder=$RUNNER_TEMP/$NAME
[[ ! -e $folder ]] || refuse "$NAME is taken; give each use of the action its own name"

# A simulation is the same on any day, so the base is run afresh and no results are kept between jobs.
run_base() (
  tree=$(mktemp -d "$RUNNER_TEMP/base.XXXXXX")
  within=$(git rev-parse --show-prefix) || exit
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$BASE^{commit}"); then
    depth=()
    [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth=1)
    git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "$BASE" || exit 3
    commit=FETCH_HEAD
  fi
  git -C "$(git rev-parse --show-toplevel)" archive "$commit" | tar -x -C "$tree" || exit 3
  [[ -e $tree/$within$SCENARIO ]] || exit 2
  cd "$tree/$within"
  GITHUB_STEP_SUMMARY='' firedrill "$COMMAND" "${args[@]}" "${gates[@]}" --out "$folder/base" -- "$SCENARIO" > /dev/null
)

compare_with_base() {
  local code=0
  if [[ $'\n'$ARGS =~ $'\n'[[:space:]]*--(project|endpoint) ]]; then
    echo "::notice::Real load is sent once, so nothing is compared."
    return 0
  fi
  run_base || code=$?
  case $code in
    0 | 1) ;; # the base's own gates do not matter
    2) echo "::warning::The base has no such scenario, or cannot run it, so nothing is compared."; return 0 ;;
    *) echo "::error::The base could not be fetched or run."; return 3 ;;
  esac
  code=0
  firedrill compare "${compare_args[@]}" --out "$folder/comparison" "$folder/base" "$folder/run" || code=$?
  # Runs that differ in their load are reported. A bad flag, which has the same code, reports nothing.
  if [[ $code == 2 && -e $folder/comparison/compare.json ]]; then
    echo "::warning::The scenario's load has changed, so only its gates were judged."
    return 0
  fi
  return $code
}

status=0 compared=0
firedrill "$COMMAND" "${args[@]}" "${gates[@]}" --out "$folder/run" -- "$SCENARIO" || status=$?
[[ ! -e $folder/run/summary.json ]] || echo "folder=$folder" >> "$GITHUB_OUTPUT"
if [[ -n $BASE && $status -le 1 ]]; then
  compare_with_base || compared=$?
fi
[[ $status != 0 ]] || status=$compared
echo "exit-code=$status" >> "$GITHUB_OUTPUT"
exit $status
