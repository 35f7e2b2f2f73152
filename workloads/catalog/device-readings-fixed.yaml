# The same readings, with both time fields exempted.
#
# Exemptions do not touch composite indexes, so the query works as before. Look at
# the bill too: storage settles at what 30 days of readings take.
name: device-readings-fixed
duration: 5m
warm: true
indexes:
  indexes:
    - collectionGroup: readings
      fields: [{fieldPath: device, order: ASCENDING}, {fieldPath: at, order: DESCENDING}]
  fieldOverrides:
    - {collectionGroup: readings, fieldPath: expireAt, ttl: true, indexes: []}
    - {collectionGroup: readings, fieldPath: at, indexes: []}
collections:
  devices: {id: uuid4, preload: 20000, grows: true}
  readings:
    fields:
      device: {id_of: devices}
      at: now
      expireAt: {now: 30d}
      celsius: {float: [-20, 45]}
flows:
  report:
    rate: 2000
    steps:
      - create: readings
  latest:
    rate: 100
    steps:
      - query: readings
        where: [[device, "==", {id_of: devices}]]
        order_by: [at desc]
        limit: 1
