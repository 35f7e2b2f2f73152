# YCSB workload B: 95% reads, 5% updates.
#
# Records have ten fields of 100 bytes and hashed keys. --scale 10 gives the usual
# million of them. It also makes the most popular record a hot document.
name: ycsb-b
duration: 10m
warm: true
collections:
  usertable:
    id: {join: [user, auto]}
    preload: 100000
    grows: true
    pick: zipfian
    fields:
      field0: {text: 100}
      field1: {text: 100}
      field2: {text: 100}
      field3: {text: 100}
      field4: {text: 100}
      field5: {text: 100}
      field6: {text: 100}
      field7: {text: 100}
      field8: {text: 100}
      field9: {text: 100}
flows:
  read:
    rate: 950
    steps:
      - get: usertable
  update:
    rate: 50
    steps:
      - {update: usertable, set: {field0: {text: 100}}}
