# A TTL field that keeps its automatic indexes.
#
# An expiry time is the present plus a constant, so its index is sequential.
# Look for the diagonals on expireAt in the index heatmap.
name: ttl-index
duration: 20m
indexes:
  fieldOverrides:
    - collectionGroup: sessions
      fieldPath: expireAt
      ttl: true
      indexes: [{order: ASCENDING}, {order: DESCENDING}, {arrayConfig: CONTAINS}]
collections:
  sessions:
    id: uuid4
    fields:
      expireAt: {now: 7d}
      user: {text: 28}
      device: {one_of: [ios, android, web]}
      trusted: bool
flows:
  sign-in:
    rate: {ramp: 500/50/5, to: 2000}
    steps:
      - create: sessions
