package scenario

import _ "embed"

// Schema is the JSON Schema of scenario files. It is for editors; Parse checks more.
//
//go:embed schema.json
var Schema []byte
