# The same listeners, kept open.
#
# After the first result, only changes are billed.
name: listener-churn-fixed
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
    query: lists/*/items
