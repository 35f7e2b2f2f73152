# Every request reads one settings document.
#
# One document lives on one split, however warm the database is. Look for the rate
# that succeeds levelling off under the rate that is due.
name: hot-read
duration: 3m
warm: true
collections:
  settings:
    preload: 1
    fields:
      flags: {map: {checkout: true, search: true}}
      banner: {text: 80}
flows:
  request:
    rate: {stages: [{rate: 4500, to: 6500}]}
    steps:
      - get: settings
