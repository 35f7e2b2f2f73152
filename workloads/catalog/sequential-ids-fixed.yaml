# The same customers, with automatic IDs.
#
# New documents scatter, so every split added takes a share of the load.
# Look for an even speckle in the documents heatmap.
name: sequential-ids-fixed
duration: 20m
collections:
  customers:
    id: auto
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
