# YCSB workload F: half reads, half read-modify-write transactions.
#
# Records have ten fields of 100 bytes and hashed keys. --scale 10 gives the usual
# million of them. It also makes the most popular record a hot document.
name: ycsb-f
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
    rate: 100
    steps:
      - get: usertable
  read-modify-write:
    rate: 100
    steps:
      - transaction:
          - get: usertable
          - {update: usertable, set: {field0: {text: 100}}}
