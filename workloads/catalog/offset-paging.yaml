# An export that pages through a collection by offset.
#
# Every page reads, and is billed for, all the pages before it. Compare the reads
# and the monthly bill with those of the twin.
name: offset-paging
duration: 10m
collections:
  orders:
    preload: 10000
    grows: true
    fields:
      placedAt: now
      total: {int: [1, 500]}
flows:
  export:
    rate: 6/min
    steps:
      - query: orders
        order_by: [placedAt]
        limit: 100
        pages: 100
        page_by: offset
