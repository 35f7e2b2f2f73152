package evidence

// Files is what a project's files say.
type Files struct{}
