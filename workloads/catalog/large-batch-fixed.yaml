# The same import, through a bulk writer.
#
# The writes go singly and spaced out, so a reader never waits behind 500 of them.
name: large-batch-fixed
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
      - bulk:
          - {create: products, repeat: 500}
  browse:
    rate: 100
    steps:
      - get: products
