# A new, nearly empty collection gets its full traffic at once.
#
# Nothing is wrong with the keys. Look for the step from dark to bright, and for
# failures that stop by themselves once the splits have caught up.
name: spike
duration: 23m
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
    rate: {stages: [{rate: 20, for: 2m}, {rate: 2500}]}
    steps:
      - create: tickets
