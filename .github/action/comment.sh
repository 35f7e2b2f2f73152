#!/usr/bin/env bash
# Puts the results in one comment on the pull request, which later runs replace.
set -euo pipefail

export MARKER="<!-- firedrill: $NAME -->"
body=$(mktemp "$RUNNER_TEMP/comment.XXXXXX")
{
  echo "$MARKER"
  for page in "$FOLDER/comparison/compare.md" "$FOLDER/run/summary.md"; do
    [[ ! -e $page ]] || { cat "$page" && echo; }
  done
  echo "[The report and its heatmaps]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID#artifacts)"
} > "$body"

issues=repos/$GITHUB_REPOSITORY/issues
earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq '.[] | select(.body | startswith(env.MARKER)) | .id' | tail -n 1)
if [[ -n $earlier ]]; then
  gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$body"
else
  gh api --silent "$issues/$PULL_REQUEST/comments" --field "body=@$body"
fi
