# A listener opened for each screen, and closed ten seconds later.
#
# Every opening is billed for 100 documents, to hear of hardly any change.
name: listener-churn
duration: 10m
collections:
  lists: {preload: 200}
  lists/*/items:
    preload: 20000
    fields:
      title: {text: 30}
      done: bool
flows:
  tick:
    rate: 5
    steps:
      - {update: lists/*/items, set: {done: bool}}
listeners:
  screen:
    count: 500
    lifetime: 10s
    query: lists/*/items
