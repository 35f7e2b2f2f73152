# The same reads, spread over ten copies of the document.
#
# Each copy can have a split of its own.
name: hot-read-fixed
duration: 3m
warm: true
collections:
  settings:
    preload: 10
    fields:
      flags: {map: {checkout: true, search: true}}
      banner: {text: 80}
flows:
  request:
    rate: {stages: [{rate: 4500, to: 6500}]}
    steps:
      - get: settings
