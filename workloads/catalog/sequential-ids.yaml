# Customer1, Customer2, ... at a rising rate.
#
# The traffic follows the 500/50/5 ramp, yet writes fail from its first step up.
# Look for the diagonals in the documents heatmap (one for each length of number),
# and for splits that keep being added while the rate that succeeds stays flat.
name: sequential-ids
duration: 20m
collections:
  customers:
    id: {sequence: "Customer%d"}
    fields:
      name: {text: 12}
      email: {join: [{text: 10}, "@example.com"]}
      plan: {one_of: [free, team, business], weights: [80, 15, 5]}
      seats: {int: [1, 200]}
      newsletter: bool
flows:
  sign-up:
    rate: {ramp: 500/50/5, to: 2000}
    steps:
      - create: customers
