# The same export, paged by cursor.
#
# It is billed one read for each document.
name: offset-paging-fixed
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
        page_by: cursor
