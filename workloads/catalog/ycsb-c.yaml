# YCSB workload C: reads only.
#
# Records have ten fields of 100 bytes and hashed keys. --scale 10 gives the usual
# million of them. Popularity is Zipfian.
name: ycsb-c
duration: 15m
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
    rate: 1000
    steps:
      - get: usertable
