package rules

import (
	"fmt"

	"github.com/firedrill/firedrill/analyzer/evidence"
	"github.com/firedrill/firedrill/analyzer/words"
)

var unretriedTransaction = Rule{
	Name:    "unretried-transaction",
	Summary: "A transaction was aborted, and the client never tried it again.",
	Why:     "An abort is how Firestore settles a conflict, and the loser is meant to run again. A client that does not retry loses the write whenever two meet.",
	When:    "Transactions on a collection are aborted at their first attempt, and either they allow no other or no retry is ever seen there. It is a warning.",
	Fix:     "Use the SDK's transaction function, and leave it its five attempts. Over REST or gRPC, begin again after ABORTED, naming the failed transaction in retry_transaction.",
	Needs:   evidence.Order,
	check:   checkUnretriedTransaction,
}

func checkUnretriedTransaction(s *subject) []Finding {
	count := s.GivenUp
	if s.Retries == 0 {
		count = s.Aborts
	}
	if count == 0 {
		return nil
	}
	return []Finding{{
		Severity: Warning,
		Message:  fmt.Sprintf("%s on %s ended in a conflict and had no second attempt.", words.Plural(count, "transaction"), s.ID),
		Fix:      "Use the SDK's transaction function, and leave it its five attempts (in a scenario, leave out attempts).",
	}}
}
