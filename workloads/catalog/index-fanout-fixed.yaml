# The same products, with only the queried fields indexed.
#
# The collection is exempted as a whole, and two fields are switched back on.
name: index-fanout-fixed
duration: 6m
indexes:
  fieldOverrides:
    - {collectionGroup: products, fieldPath: "*", indexes: []}
    - {collectionGroup: products, fieldPath: category, indexes: [{order: ASCENDING}]}
    - {collectionGroup: products, fieldPath: price, indexes: [{order: ASCENDING}, {order: DESCENDING}]}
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
