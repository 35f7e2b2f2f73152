package scenario

import "slices"

// transactionState is what a transaction has done up to the step being checked.
type transactionState struct {
	*Step
	hasWritten bool
}

// checkNesting refuses steps that Firestore or its SDKs would not allow where they are.
func (r *reader) checkNesting(steps []*Step, within *transactionState) {
	for _, step := range steps {
		if r.flow.Mobile && (step.Stale > 0 || step.ReadOnly || step.Verb == Bulk) {
			r.Problem(step.Position, "mobile and web clients have no stale reads, read-only transactions or bulk writer")
		}
		if within != nil {
			r.checkInTransaction(step, within)
		}
		switch {
		case step.Verb == Transaction:
			r.checkNesting(step.Steps, &transactionState{Step: step})
			continue
		case step.Verb == Batch && len(step.Steps) > 0 && step.Steps[0].Verb == Get:
			r.only(step, "a batch of gets holds only gets, without if_missing", func(s *Step) bool { return s.Verb == Get && s.Steps == nil })
			r.only(step, "the gets of a batch are all equally stale", func(s *Step) bool { return s.Verb != Get || s.Stale == step.Steps[0].Stale })
		case step.Verb == Batch || step.Verb == Bulk || step.Search != nil:
			r.only(step, "only create, set, update and delete can be sent together like this", func(s *Step) bool { return s.Verb.Writes() })
		}
		r.checkNesting(step.Steps, within)
	}
}

func (r *reader) only(block *Step, rule string, allowed func(*Step) bool) {
	if at := slices.IndexFunc(block.Steps, func(s *Step) bool { return !allowed(s) }); at >= 0 {
		r.Problem(block.Steps[at].Position, "%s", rule)
	}
}

func (r *reader) checkInTransaction(step *Step, t *transactionState) {
	reads := step.Verb == Get || step.Search != nil
	writes := step.Verb.Writes() || step.Search != nil && (step.Search.Then == ThenDelete || step.Search.Then == ThenUpdate)
	switch {
	case step.Verb == Transaction || step.Verb == Bulk:
		r.Problem(step.Position, "a transaction cannot hold a %s", step.Verb)
	case step.Stale > 0:
		r.Problem(step.Position, "a read in a transaction cannot be stale")
	case reads && t.hasWritten:
		r.Problem(step.Position, "in a transaction, all reads come before the first write")
	case writes && t.ReadOnly:
		r.Problem(step.Position, "a read-only transaction cannot write")
	case step.Search != nil && r.flow.Mobile:
		r.Problem(step.Position, "mobile and web clients cannot query in a transaction")
	}
	t.hasWritten = t.hasWritten || writes
}
