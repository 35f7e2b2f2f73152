# A new collection gets its full traffic at once.
#
# Nothing is wrong with the keys. Look for failures in the first minutes that stop
# by themselves once the splits have caught up.
name: spike
duration: 22m
collections:
  tickets:
    id: auto
    fields:
      buyer: {text: 20}
      section: {one_of: [floor, lower, upper]}
      seat: {int: [1, 60000]}
      price: {float: [40, 400]}
      paid: bool
flows:
  buy:
    rate: 2500
    steps:
      - create: tickets
