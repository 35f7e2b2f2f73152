# Listeners on one large, busy collection.
#
# Each wants only one tenant's events, but spans every shard of the collection, and
# so waits for the slowest write anywhere in it.
name: broad-listener
duration: 40s
warm: true
indexes:
  fieldOverrides:
    - {collectionGroup: events, fieldPath: "*", indexes: []}
    - {collectionGroup: events, fieldPath: tenant, indexes: [{order: ASCENDING}]}
collections:
  tenants: {preload: 2000}
  events:
    fields:
      tenant: {id_of: tenants}
      reading: {float: [0, 1]}
flows:
  ingest:
    rate: 20000
    steps:
      - create: events
listeners:
  dashboard:
    count: 200
    query: events
    where: [[tenant, "==", {id_of: tenants}]]
