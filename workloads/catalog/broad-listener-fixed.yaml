# The same listeners, each on a small collection of its own tenant's.
#
# A listener now follows one shard.
name: broad-listener-fixed
duration: 40s
warm: true
indexes:
  fieldOverrides:
    - {collectionGroup: events, fieldPath: "*", indexes: []}
collections:
  tenants: {preload: 2000}
  tenants/*/events:
    fields:
      reading: {float: [0, 1]}
flows:
  ingest:
    rate: 20000
    steps:
      - create: tenants/*/events
listeners:
  dashboard:
    count: 200
    query: tenants/*/events
