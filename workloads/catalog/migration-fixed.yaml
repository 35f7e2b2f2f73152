# The same move, made gradually and in scattered order.
#
# Users move in hashed groups on the 500/50/5 ramp. A status field in each account says
# who has moved, so nobody asks for a profile that is not there. Compare the monthly
# bills of "save" and "save-both" for the price of writing to both places meanwhile.
name: migration-fixed
duration: 13m
warm: true
collections:
  accounts:
    preload: 100000
    fields: {moved: false}
  users:
    preload: 200000
    grows: true
    fields: &profile
      name: {text: 16}
      plan: {one_of: [free, team]}
  profiles:
    id: {id_of: users}
    fields: *profile
flows:
  not-moved:
    rate: {stages: [{rate: 1000, for: 2m}, {rate: 650, for: 5m}, {rate: 475, for: 5m}, {rate: 212}]}
    steps:
      - parallel: [get: accounts, get: users]
  moved:
    rate: {ramp: 350/50/5, after: 2m}
    steps:
      - parallel: [get: accounts, get: profiles]
  copy:
    rate: {stages: [{rate: 0, for: 1m}, {rate: 100}]}
    steps:
      - {get: users, pick: in_order}      # unrelated to the order of the IDs
      - batch:
          - create: profiles
          - {update: accounts, set: {moved: true}}
      - delete: users
  save:
    rate: {stages: [{rate: 0, for: 2m}, {rate: 20}]}
    steps:
      - {update: profiles, set: {name: {text: 16}}}
  save-both:
    rate: {stages: [{rate: 0, for: 2m}, {rate: 20}]}
    steps:
      - batch:
          - {update: users, set: {name: {text: 16}}}
          - {update: profiles, set: {name: {text: 16}}}
