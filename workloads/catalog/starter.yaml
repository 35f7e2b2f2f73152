# A small shop that shows the common keys, to edit into your own scenario.
#
# For completion in an editor, run `firedrill schema > firedrill.schema.json` and
# make the first line: # yaml-language-server: $schema=firedrill.schema.json
name: starter
duration: 10m
warm: true                  # this traffic is not new; false starts from an unsplit database
# indexes: firestore.indexes.json   # your index file, relative to this one

collections:
  users:
    id: uuid4               # or auto, uuid7, ulid, {sequence: "user%d"}
    preload: 5000           # documents that exist before the clock starts
    grows: true             # --scale multiplies the preload too
    fields:
      name: {text: 12}
      orderCount: {const: 0}
  orders:
    id: auto
    fields:
      customer: {id_of: users}    # the ID of this start's user
      createdAt: now
      status: {one_of: [new, paid, shipped]}
      total: {int: [1, 500]}
  users/*/activity:         # a subcollection, under this start's user
    fields:
      at: now
      kind: {const: checkout}

flows:
  checkout:
    rate: 200               # starts a second; or {ramp: 500/50/5, to: 4000}
    steps:
      - create: orders
      - batch:
          - create: users/*/activity
          - update: users
            set: {orderCount: {increment: 1}}
  my-orders:
    rate: 50
    steps:
      - get: users
      - query: orders
        where: [[customer, "==", {id_of: users}]]
        order_by: [createdAt desc]
        limit: 20

gates:                      # the exit code is 1 if any fails; try --scale 5
  - error_rate < 0.1%
  - p99 < 500ms
  - findings.error == 0
