# One counter that every request increments.
#
# Each write locks the document until it has committed. Look for a single bright
# line in the documents heatmap, and for writes that wait 20 seconds and fail.
name: hot-document
duration: 5m
collections:
  counters:
    id: {sequence: "likes%d"}
    preload: 1
    fields: {count: 0}
flows:
  like:
    rate: 300
    steps:
      - update: counters
        set: {count: {increment: 1}}
