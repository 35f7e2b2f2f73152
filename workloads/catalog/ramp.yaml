# A healthy collection on the 500/50/5 ramp for 30 minutes.
#
# This is what nothing wrong looks like: an even speckle that brightens in steps,
# flat latency, and splits that grow with the rate.
name: ramp
duration: 30m
collections:
  items:
    id: auto
    fields:
      owner: {text: 20}
      state: {one_of: [draft, live, archived]}
      quantity: {int: [1, 1000]}
      score: {float: [0, 1]}
      visible: bool
flows:
  write:
    rate: {ramp: 500/50/5}
    steps:
      - create: items
gates:
  - error_rate == 0
  - p99 < 200ms
