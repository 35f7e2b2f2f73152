# A page that fetches twelve products, one after another.
#
# The server is 10 ms from the database, and pays that twelve times.
name: serial-reads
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
      - {get: products, pick: uniform, repeat: 12}
