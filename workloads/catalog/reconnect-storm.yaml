# Every client of a chat drops its connection, and all come back within five seconds.
#
# Each listener runs its query again and is billed for it. Look at the second minute,
# when those queries crowd out the writes.
name: reconnect-storm
duration: 3m
warm: true
faults:
  - {at: 1m, reconnect: 5s}
collections:
  rooms: {preload: 500}
  rooms/*/messages:
    preload: 10000
    fields:
      sentAt: now
      author: {text: 20}
      text: {text: [10, 200]}
flows:
  send:
    rate: 500
    steps:
      - create: rooms/*/messages
listeners:
  members:
    count: 25000
    query: rooms/*/messages
    order_by: [sentAt desc]
    limit: 20
