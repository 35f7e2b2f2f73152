# A move to a new collection, switched on for everyone at once.
#
# Every reader tries the empty collection first and falls back to the old one, while
# a job copies the documents in ID order. Look for three findings with three causes.
name: migration
duration: 6m
warm: true
collections:
  users:
    preload: 200000
    grows: true
    fields: &profile
      name: {text: 16}
      plan: {one_of: [free, team]}
  profiles:
    id: {id_of: users}
    pick: new                 # so the current profile is the current user's
    fields: *profile
flows:
  before:
    rate: {stages: [{rate: 2000, for: 2m}]}
    steps:
      - get: users
  after:
    rate: {stages: [{rate: 0, for: 2m}, {rate: 2000}]}
    steps:
      - get: profiles
        if_missing:
          - get: users
  copy:
    rate: {stages: [{rate: 0, for: 2m}, {rate: 800}]}
    steps:
      - {get: users, pick: key_order}
      - set: profiles
