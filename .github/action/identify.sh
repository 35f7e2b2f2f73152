#!/usr/bin/env bash
# Names the binary that this source builds, for the cache. A branch's name would outlive the code that it stood for.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"
source=$(find go.mod go.sum analyzer cmd dashboards keyviz target workloads -type f | LC_ALL=C sort |
  while IFS= read -r file; do echo "$PWD/$file"; done | git hash-object --stdin-paths | git hash-object --stdin)
echo "key=firedrill-$RUNNER_OS-$RUNNER_ARCH-$source" >> "$GITHUB_OUTPUT"
if command -v go > /dev/null; then
  echo has-go=true >> "$GITHUB_OUTPUT"
fi
