# The same deletes, scattered and throttled by a bulk writer.
#
# It begins at 500 a second and follows the ramp, and none fails.
name: bulk-delete-fixed
duration: 6m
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
    rate: 5
    steps:
      - bulk:
          - {delete: logs, pick: in_order, repeat: 100}
