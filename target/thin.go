package target

// Thin lets a sample of the traffic warm the database up: each request stands for stride of them, until the function
// that it returns is called. A stride that is a power of two leaves the model's constants exactly as they were.
func (db *Database) Thin(stride int) (restore func()) {
	thin := func(factor float64) {
		if db.cluster.Thin(factor); db.watching != nil {
			db.watching.changelog.Thin(factor)
		}
	}
	thin(float64(stride))
	return func() { thin(1 / float64(stride)) }
}
