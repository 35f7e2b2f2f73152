# The same queue, read from a cursor.
#
# The position is saved in the batch that deletes the items. Latency stays flat.
name: deleted-data-fixed
duration: 20m
collections:
  jobs:
    preload: 1000
    fields:
      queuedAt: now
      payload: {text: 100}
  cursors: {id: {const: jobs}, preload: 1}
flows:
  enqueue:
    rate: 100
    steps:
      - create: jobs
  work:
    rate: 5
    steps:
      - query: jobs
        order_by: [queuedAt]
        limit: 20
        cursor: true
        then: delete
        with:
          - {update: cursors, set: {position: auto}}
