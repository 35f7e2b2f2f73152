# A collection deleted in key order, at full speed.
#
# Look for the sweep: one diagonal in the documents heatmap, and most deletes failing.
name: bulk-delete
duration: 2m
warm: true
collections:
  logs:
    preload: 200000
    grows: true
    fields:
      level: {one_of: [info, warn, error]}
      message: {text: 60}
flows:
  purge:
    rate: 15
    steps:
      - batch:
          - {delete: logs, pick: key_order, repeat: 100}
