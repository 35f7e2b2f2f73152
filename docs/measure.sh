#!/usr/bin/env bash
# Takes the figures in performance.md: docs/measure.sh [SECTION...]. All of them take about half an hour.
# It needs Linux, GNU time, two idle cores and 10 GB of disk; Chromium for "report", and Google's emulator for "server".
set -euo pipefail
cd "$(dirname "$0")/.."
repo=$PWD work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/firedrill" ./cmd/firedrill
cd "$work"
pin=()

timed() { /usr/bin/time -f "%e s  %M KiB  $*" "${pin[@]}" ./firedrill "$@" >/dev/null || true; }
bench() { "${pin[@]}" go test -C "$repo" -run '^$' -timeout 1h "$@" | grep -v -e '^goos' -e '^goarch' -e '^pkg' -e '^PASS'; }
each() { for ((i = 0; i < $1; i++)); do printf '%b' "${2//@/$i}"; done; }

simulation() {
  local pin=(taskset -c 1)
  timed run ramp --duration 1h
  timed run ycsb-a --scale 10
  timed run ycsb-c --scale 10
  timed run device-readings-fixed --scale 4 --duration 20m
  ./firedrill init chat --out chat.yaml >/dev/null
  sed -i 's/count: [0-9]*/count: 100000/' chat.yaml
  timed run chat.yaml
  bench ./target -bench Matching
}

large() {
  local create='flows: {f: {rate: 400, steps: [create: c]}}' path=c
  printf 'duration: 5m\ncollections: {c: {fields: {%s at: now}}}\n%s' "$(each 99 'f@: {text: 12}, ')" "$create" >fields.yaml
  printf 'duration: 5m\ncollections: {c: {id: {join: [%s, auto]}, fields: {a: auto, at: now}}}\n%s' "$(each 1000 x)" "$create" >prefix.yaml
  printf 'duration: 5m\ncollections:\n%s\nflows:\n%s' "$(each 1000 '  c@: {fields: {a: auto, b: bool, c: {int: [1, 999]}, d: auto, at: now}}\n')" \
    "$(each 1000 '  f@: {rate: 2, steps: [create: c@]}\n')" >collections.yaml
  {
    printf 'duration: 5m\ncollections:\n'
    for depth in {1..19}; do
      printf '  %s: {preload: 50}\n' "$path"
      path+="/*/c$depth"
    done
    printf '  %s: {fields: {at: now}}\nflows: {f: {rate: 200, steps: [create: %s, {query: %s, order_by: at desc, limit: 5}]}}' "$path" "$path" "$path"
  } >deep.yaml
  printf 'duration: 1m\ncollections: {c: {preload: 10000000, fields: {a: auto, n: 0}}}\nflows: {f: {rate: 200, steps: [get: c, {update: c, set: {a: auto}}]}}' >preload.yaml
  printf 'duration: 24h\ncollections: {c: {fields: {a: auto, b: bool, at: now}}, u: {preload: 10000}}\nflows: {f: {rate: 100, steps: [get: u, create: c]}}' >day.yaml
  for name in fields collections deep prefix preload day; do
    timed run $name.yaml --out $name
    timed report $name
    [ $name = preload ] || timed capacity $name.yaml
  done
}

capacity() {
  for name in $(./firedrill list | cut -d ' ' -f 1); do timed capacity "$name"; done
  ./firedrill serve --record shop.trace -- go test -C "$repo" -count 1 ./docs/shop >/dev/null
  for command in infer capacity fix; do timed $command shop.trace; done
}

analysis() {
  local entry='{"collectionGroup": "c@", "fields": [{"fieldPath": "a", "order": "ASCENDING"}, {"fieldPath": "b", "order": "DESCENDING"}]}'
  printf '{"indexes": [%s%s]}' "$(each 517 "$entry,")" "${entry//@/517}" >firestore.indexes.json
  echo '{"firestore": {"indexes": "firestore.indexes.json"}}' >firebase.json
  timed lint
  rm firebase.json
  bench ./analyzer -bench Analyze -benchtime 1x -records 20000000 -keep "$work" >/dev/null
  wc -c trace access audit
  for name in trace access audit; do timed analyze $name; done
}

report() { bench ./dashboards/report -bench . -benchtime 5x; }

load() {
  bench ./target/remote -bench BesideTheSDK
  bench ./target/remote -bench MemoryOfALongRun
}

server() {
  local pin=(taskset -c 0)
  bench ./target/server/differential -bench Beside -benchtime 1x
}

[ $# -gt 0 ] || set -- simulation large capacity analysis report load server
for section; do
  echo "== $section"
  "$section"
done
