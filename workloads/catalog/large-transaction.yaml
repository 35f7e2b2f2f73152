# A report that reads a thousand accounts inside its transaction.
#
# They stay locked while it works. Look at the latency of the flow "pay", which
# only updates one account.
name: large-transaction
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
      - transaction:
          - query: accounts
          - pause: 2s
          - create: reports
