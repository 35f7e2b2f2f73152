# Readings with a timestamp and a TTL field, queried only by device.
#
# The composite index is spread over thousands of devices, and is healthy. The two
# automatic indexes that nobody asked for are the limit.
name: device-readings
duration: 5m
warm: true
indexes:
  indexes:
    - collectionGroup: readings
      fields: [{fieldPath: device, order: ASCENDING}, {fieldPath: at, order: DESCENDING}]
  fieldOverrides:
    - {collectionGroup: readings, fieldPath: expireAt, ttl: true, indexes: [{order: ASCENDING}, {order: DESCENDING}]}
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
