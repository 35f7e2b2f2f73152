# An import in atomic batches of 500.
#
# Each batch holds its splits for most of a second. Look at the latency of the
# flow "browse", which only reads one product.
name: large-batch
duration: 10m
collections:
  products:
    preload: 5000
    fields:
      title: {text: 30}
      price: {float: [1, 900]}
      stock: {int: [0, 500]}
flows:
  import:
    rate: 0.5
    steps:
      - batch:
          - {create: products, repeat: 500}
  browse:
    rate: 100
    steps:
      - get: products
