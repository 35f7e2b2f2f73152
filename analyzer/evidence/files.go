package evidence

import (
	"time"

	"github.com/firedrill/firedrill/target/index"
	"github.com/firedrill/firedrill/target/security"
)

// Files is what one database's files say. Any of them may be nil.
type Files struct {
	// Database is its ID, or "" for the default one or where that is not known.
	Database string
	Indexes  *index.File
	// Live is a listing of the indexes that are deployed.
	Live  *index.File
	Rules *security.Rules
	// Now is the date by which rules that expire are judged.
	Now time.Time
}
