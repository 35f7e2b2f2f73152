# Large documents, written in large batches, under listeners.
#
# A listener hears nothing until every earlier commit has ended and been logged. Look
# at the time from commit to listener for "alerts", whose own writes are small.
name: listener-batches
duration: 5m
indexes:
  fieldOverrides:
    - {collectionGroup: articles, fieldPath: body, indexes: []}
collections:
  articles:
    fields:
      title: {text: 40}
      body: {bytes: 36000}
  notices:
    fields: {text: {text: 40}}
flows:
  import:
    rate: 0.2
    steps:
      - batch:
          - {create: articles, repeat: 220}
  notify:
    rate: 10
    steps:
      - create: notices
listeners:
  feed: {count: 20, query: articles}
  alerts: {count: 20, query: notices}
