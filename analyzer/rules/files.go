package rules

// fileRules is those that judge a project's files.
var fileRules = []*Rule{}
