# 500 chat rooms, each with two messages a second and ten listeners.
#
# Look at the time from commit to listener. It hardly changes with the number of
# listeners; the bill does.
name: chat
duration: 5m
warm: true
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
    rate: 1000
    steps:
      - create: rooms/*/messages
listeners:
  members:
    count: 5000
    query: rooms/*/messages
    order_by: [sentAt desc]
    limit: 20
gates:
  - members.p99 < 250ms
