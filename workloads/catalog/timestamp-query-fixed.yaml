# The same trades, with a shard field in front of the timestamp.
#
# Look for five diagonals, each with a fifth of the writes. The query merges them.
name: timestamp-query-fixed
duration: 20m
indexes:
  indexes:
    - collectionGroup: trades
      fields: [{fieldPath: shard, order: ASCENDING}, {fieldPath: at, order: DESCENDING}]
  fieldOverrides:
    - {collectionGroup: trades, fieldPath: at, indexes: []}
    - {collectionGroup: trades, fieldPath: shard, indexes: []}
collections:
  trades:
    fields:
      at: now
      shard: {int: [1, 5]}
      symbol: {text: 4}
      price: {float: [1, 900]}
flows:
  record:
    rate: {ramp: 500/50/5, to: 2000}
    steps:
      - create: trades
  latest:
    rate: 10
    steps:
      - query: trades
        where: [[shard, in, [1, 2, 3, 4, 5]]]
        order_by: [at desc]
        limit: 20
