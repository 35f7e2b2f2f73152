# YCSB workload D: 95% reads of recent records, 5% inserts.
#
# Records have ten fields of 100 bytes and hashed keys. --scale 10 gives the usual
# million of them. The newest are the most popular.
name: ycsb-d
duration: 10m
warm: true
collections:
  usertable:
    id: {join: [user, auto]}
    preload: 100000
    grows: true
    pick: latest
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
  insert:
    rate: 50
    steps:
      - create: usertable
