# An indexed timestamp that no query uses.
#
# The IDs are random and the traffic follows the 500/50/5 ramp, yet writes fail
# from its first step up. Look for two diagonals in the index heatmap: the
# ascending and the descending index on createdAt.
name: timestamp-index
duration: 20m
collections:
  events:
    id: auto
    fields:
      createdAt: now
      kind: {one_of: [view, click, purchase]}
      session: {text: 16}
      page: {int: [1, 5000]}
      mobile: bool
flows:
  track:
    rate: {ramp: 500/50/5, to: 2000}
    steps:
      - create: events
