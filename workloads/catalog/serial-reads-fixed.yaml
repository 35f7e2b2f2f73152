# The same twelve lookups, sent together.
#
# The page takes about as long as one of them.
name: serial-reads-fixed
duration: 10m
collections:
  products:
    preload: 10000
    fields:
      title: {text: 30}
      price: {float: [1, 900]}
flows:
  page:
    rate: 30
    distance: 10ms
    steps:
      - parallel:
          - {get: products, pick: uniform, repeat: 12}
