# The same import as single writes, with the bodies in a collection that nobody listens to.
#
# Nothing holds up the changelog for long.
name: listener-batches-fixed
duration: 5m
indexes:
  fieldOverrides:
    - {collectionGroup: bodies, fieldPath: body, indexes: []}
collections:
  articles:
    fields:
      title: {text: 40}
  bodies:
    fields:
      body: {bytes: 36000}
  notices:
    fields: {text: {text: 40}}
flows:
  import:
    rate: 44
    steps:
      - create: articles
      - create: bodies
  notify:
    rate: 10
    steps:
      - create: notices
listeners:
  feed: {count: 20, query: articles}
  alerts: {count: 20, query: notices}
