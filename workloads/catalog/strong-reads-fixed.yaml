# The same reads, of the data as it was 15 seconds ago.
#
# The nearest replica answers alone.
name: strong-reads-fixed
duration: 10m
location: multi-region
collections:
  articles:
    preload: 10000
    pick: zipfian
    fields:
      title: {text: 40}
      body: {text: 400}
flows:
  read:
    rate: 400
    steps:
      - {get: articles, stale: 15s}
  edit:
    rate: 1
    steps:
      - {update: articles, pick: uniform, set: {title: {text: 40}}}
