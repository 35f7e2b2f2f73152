# A regional database loses one of its three zones.
#
# Look for a spike in latency while leaders are elected, then slower commits until
# the zone is back. Stale reads need no leader, and do not notice.
name: zone-outage
duration: 10m
location: regional
faults:
  - {at: 4m, lose: zone, for: 3m}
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
