package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/firedrill/firedrill/target/document"
)

// Firestore's documented limits on a query.
const (
	maxBranches         = 30
	maxNotInValues      = 10
	maxComponents       = 100
	maxInequalityFields = 10
	maxAggregations     = 5
	maxNearest          = 1000
)

// Check reports why production would refuse q as an invalid argument.
func (q *Query) Check() error {
	_, err := q.check(q.FullOrder())
	return err
}

func (q *Query) check(order []Order) (branches [][]Filter, err error) {
	if err := errors.Join(q.checkFilters(), q.checkOrder(order), q.checkResults()); err != nil {
		return nil, err
	}
	branches = q.Where.branches()
	components := len(q.OrderBy) + min(len(q.Parent), 1)
	for _, branch := range branches {
		contains := 0
		for _, f := range branch {
			if components++; f.Operator == Contains {
				contains++
			}
		}
		if contains > 1 {
			return nil, errors.New("a query may have only one array-contains or array-contains-any filter in each disjunction")
		}
	}
	if components > maxComponents {
		return nil, fmt.Errorf("a query may have at most %d filters, sort orders and parents together, and this one has %d once expanded", maxComponents, components)
	}
	return branches, nil
}

func (q *Query) checkFilters() (err error) {
	var count [NotIn + 1]int
	var nameEquality bool
	q.Where.each(func(f *Filter) {
		if f.Operator != Or || len(f.Filters) > 1 {
			count[f.Operator]++
		}
		nameEquality = nameEquality || f.Path.IsName() && (f.Operator == Equal || f.Operator == In)
		if err == nil {
			err = f.check()
		}
	})
	inequalities := q.inequalityFields()
	switch {
	case err != nil:
		return err
	case count[NotEqual]+count[NotIn] > 1:
		return errors.New("a query may have only one != or not-in filter")
	case count[NotIn] > 0 && count[In]+count[ContainsAny]+count[Or] > 0:
		return errors.New("not-in cannot be in the same query as in, array-contains-any or or")
	case q.Where.countBranches() > maxBranches:
		return fmt.Errorf("too many disjunctions after normalization: a query may have at most %d, counting each value of in and array-contains-any", maxBranches)
	case len(inequalities) > maxInequalityFields:
		return fmt.Errorf("a query may have inequalities on at most %d fields", maxInequalityFields)
	case nameEquality && len(inequalities) > 0 && !slices.ContainsFunc(inequalities, document.FieldPath.IsName):
		return errors.New("an equality on __name__ cannot be combined with inequalities on other fields alone")
	}
	return nil
}

func (f *Filter) check() error {
	if f.Operator <= Or {
		if f.Operator == Or && len(f.Filters) == 0 {
			return errors.New("an or filter needs at least one filter inside it")
		}
		return nil
	}
	values := []document.Value{f.Value}
	if f.Operator.TakesList() {
		if values = f.Value.Elements().All(); len(values) == 0 {
			return fmt.Errorf("%s needs an array that is not empty", Operators[f.Operator])
		}
	}
	switch {
	case f.Operator == NotIn && len(values) > maxNotInValues:
		return fmt.Errorf("not-in takes at most %d values", maxNotInValues)
	case f.Path.IsName() && (f.Operator == Contains || f.Operator == ContainsAny):
		return errors.New("__name__ is not an array")
	case f.Path.IsName() && slices.ContainsFunc(values, func(v document.Value) bool { return v.Kind() != document.Reference }):
		return errors.New("a filter on __name__ needs a document reference")
	}
	return nil
}

// countBranches stops counting past the limit, so that it cannot overflow.
func (f *Filter) countBranches() int {
	count := 1
	switch f.Operator {
	case In, ContainsAny:
		return len(f.Value.Elements().All())
	case Or:
		count = 0
	}
	for i := range f.Filters {
		if inner := f.Filters[i].countBranches(); f.Operator == Or {
			count += inner
		} else {
			count = min(count*inner, maxBranches+1)
		}
	}
	return count
}

func (q *Query) checkOrder(order []Order) error {
	for i, o := range order {
		if orderAt(order, o.Path) < i {
			return fmt.Errorf("order by clause cannot contain duplicate fields: %s", o.Path)
		}
		if i > 0 && order[i-1].Path.IsName() {
			return fmt.Errorf("order by clause cannot contain more fields after the key: %s", o.Path)
		}
	}
	for _, cursor := range []*Cursor{q.Start, q.End} {
		if cursor == nil {
			continue
		}
		if len(cursor.Values) > len(order) {
			return errors.New("a cursor has more values than the query has sort orders")
		}
		if len(cursor.Values) == len(order) && cursor.Values[len(order)-1].Kind() != document.Reference {
			return errors.New("a cursor's value for __name__ must be a document reference")
		}
	}
	return nil
}

func (q *Query) checkResults() error {
	switch nearest := q.Nearest; {
	case q.Offset < 0 || q.Limit < NoLimit:
		return errors.New("a limit or an offset cannot be negative")
	case len(q.Aggregations) > maxAggregations:
		return fmt.Errorf("a query may have at most %d aggregations", maxAggregations)
	case nearest == nil:
		return nil
	case nearest.Vector.Kind() != document.Vector || nearest.Vector.Dimensions() == 0 || nearest.Vector.Dimensions() > document.MaxDimensions:
		return fmt.Errorf("a nearest-neighbour search needs a vector of 1 to %d dimensions", document.MaxDimensions)
	case nearest.Limit < 1 || nearest.Limit > maxNearest:
		return fmt.Errorf("a nearest-neighbour search needs a limit from 1 to %d", maxNearest)
	}
	return nil
}

// NameRange returns the names that a query covers, from one up to another, if
// it filters and orders by nothing else. Only such a query may leave out its collection.
func (q *Query) NameRange() (from, to string, err error) {
	group := *q
	group.Group = true
	order := q.FullOrder()
	branches, err := group.check(order)
	if err != nil {
		return "", "", err
	}
	if len(branches) != 1 || len(order) != 1 || order[0].Descending || q.Nearest != nil ||
		slices.ContainsFunc(branches[0], func(f Filter) bool { return !f.Path.IsName() || f.Operator >= NotEqual }) {
		return "", "", errors.New("a query that names no collection can only bound __name__, and be in ascending order of it")
	}
	group.Parent = nil
	scanned := group.newBranch(branches[0], order).scanned
	if len(scanned) == 0 {
		return "", "", nil
	}
	// Those bounds are for names that are closed by a terminator, and so are one byte longer.
	return strings.TrimSuffix(scanned[0].from, "\x00"), strings.TrimSuffix(scanned[0].to, "\x00"), nil
}
