# The same traffic, reached by the 500/50/5 ramp.
#
# It takes 20 minutes to get there, and no write fails on the way.
name: spike-fixed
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
    rate: {stages: [{rate: 20, for: 2m}, {ramp: 500/50/5, to: 2500}]}
    steps:
      - create: tickets
