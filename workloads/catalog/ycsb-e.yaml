# YCSB workload E: 95% short scans, 5% inserts.
#
# Records have ten fields of 100 bytes and hashed keys. --scale 10 gives the usual
# million of them. A scan reads up to 100.
name: ycsb-e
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
  scan:
    rate: 95
    steps:
      - query: usertable
        where: [[__name__, ">=", {id_of: usertable}]]
        limit: {int: [1, 100]}
  insert:
    rate: 5
    steps:
      - create: usertable
