# The same sessions, with the TTL field exempted.
#
# Documents expire as before, since TTL does not use the index.
name: ttl-index-fixed
duration: 20m
indexes:
  fieldOverrides:
    - collectionGroup: sessions
      fieldPath: expireAt
      ttl: true
      indexes: []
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
