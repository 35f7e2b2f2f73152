# An indexed timestamp that a query needs.
#
# Exempting it would break the query, so the diagonal in the index heatmap needs
# another cure. The finding prints the sharded index.
name: timestamp-query
duration: 20m
collections:
  trades:
    fields:
      at: now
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
        order_by: [at desc]
        limit: 20
