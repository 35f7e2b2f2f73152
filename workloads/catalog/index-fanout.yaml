# Wide documents with a large array and a large map, all indexed.
#
# Every tag and every attribute has index entries of its own. Look at the index
# writes for each document, and at latency rising as the indexes split and more
# splits join each commit.
name: index-fanout
duration: 6m
collections:
  products:
    id: auto
    fields:
      title: {text: 40}
      price: {float: [1, 900]}
      category: {one_of: [tools, garden, kitchen, toys]}
      tags: {array: {text: 8}, length: 60}
      attributes:
        map_of: {text: 12}
        keys: {join: [attribute, {int: [1, 50]}]}
        length: 80
flows:
  import:
    rate: 350
    steps:
      - create: products
