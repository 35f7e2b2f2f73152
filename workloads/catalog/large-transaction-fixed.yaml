# The same report, with the large read outside the transaction.
#
# Payments no longer wait for it.
name: large-transaction-fixed
duration: 10m
collections:
  accounts:
    preload: 1000
    fields: {balance: {int: [0, 100000]}}
  reports:
    fields: {total: {int: [0, 100000000]}}
flows:
  pay:
    rate: 100
    steps:
      - update: accounts
        set: {balance: {increment: {int: [-500, 500]}}}
  report:
    rate: 0.2
    steps:
      - query: accounts
      - pause: 2s
      - transaction:
          - create: reports
