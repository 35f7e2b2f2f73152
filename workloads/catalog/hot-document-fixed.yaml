# The same count, spread over 50 shard documents.
#
# The field is exempted too, since a counter that is indexed is a rising key.
name: hot-document-fixed
duration: 5m
indexes:
  fieldOverrides:
    - {collectionGroup: counters, fieldPath: count, indexes: []}
collections:
  counters:
    id: {sequence: "likes%d"}
    preload: 50
    fields: {count: 0}
flows:
  like:
    rate: 300
    steps:
      - update: counters
        set: {count: {increment: 1}}
