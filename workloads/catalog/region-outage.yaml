# A multi-region database loses the region that its leaders are in.
#
# It pauses for elections and carries on, more slowly. Change the location to
# regional, and every request fails until the region is back.
name: region-outage
duration: 10m
location: multi-region
faults:
  - {at: 4m, lose: region, for: 3m}
collections:
  orders:
    preload: 20000
    fields:
      customer: {text: 20}
      total: {int: [1, 500]}
flows:
  write:
    rate: 200
    retries: 5
    steps:
      - create: orders
  read:
    rate: 150
    retries: 5
    steps:
      - get: orders
  stale-read:
    rate: 100
    steps:
      - {get: orders, stale: 15s, pick: zipfian}
