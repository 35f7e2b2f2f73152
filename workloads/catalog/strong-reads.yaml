# Strong reads of a catalogue that rarely changes, in a multi-region database.
#
# Each read checks with a leader that may be in the other region.
name: strong-reads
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
      - get: articles
  edit:
    rate: 1
    steps:
      - {update: articles, pick: uniform, set: {title: {text: 40}}}
