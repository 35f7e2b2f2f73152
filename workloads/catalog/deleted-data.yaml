# A work queue that reads its oldest items and deletes them.
#
# Every query starts at the front of all that was ever deleted. Look for latency
# that climbs steadily while the traffic stays the same.
name: deleted-data
duration: 20m
collections:
  jobs:
    preload: 1000
    fields:
      queuedAt: now
      payload: {text: 100}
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
        then: delete
