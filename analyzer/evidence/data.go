package evidence

// Data is what is known of a collection's names and values.
type Data struct {
	// InvalidIDs counts the requests with an ID that Firestore refuses, and InvalidID is the first.
	InvalidIDs int64
	InvalidID  string
}

// ObserveInvalidID takes in a request that named a document by an ID that Firestore refuses.
func (c *Collector) ObserveInvalidID(collection, id string) {
	of := c.collection(collection)
	if of.InvalidIDs++; of.InvalidIDs == 1 {
		of.InvalidID = id
	}
}
