# The same events, with the timestamp exempted from indexing.
#
# The diagonals are gone, and the ramp is carried to its end.
name: timestamp-index-fixed
duration: 20m
indexes:
  fieldOverrides:
    - {collectionGroup: events, fieldPath: createdAt, indexes: []}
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
