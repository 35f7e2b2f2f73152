// Package agenda keeps tasks in the order of the times they are due. It has no
// clock: its owner says what time it is.
package agenda

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Never is later than every task.
const Never = time.Duration(math.MaxInt64)

// Task is something to do later.
type Task interface {
	Run(now time.Duration)
}

// Agenda is a heap of tasks. Those due together run in the order they were
// added, which keeps a simulation repeatable. container/heap would allocate for each.
type Agenda struct {
	heap  []entry
	added uint64
}

type entry struct {
	due   time.Duration
	order uint64
	task  Task
}

func (e entry) before(other entry) bool {
	return e.due < other.due || e.due == other.due && e.order < other.order
}

// At adds a task.
func (a *Agenda) At(due time.Duration, task Task) {
	a.added++
	added := entry{due, a.added, task}
	a.heap = append(a.heap, added)
	i := len(a.heap) - 1
	for ; i > 0 && added.before(a.heap[(i-1)/2]); i = (i - 1) / 2 {
		a.heap[i] = a.heap[(i-1)/2]
	}
	a.heap[i] = added
}

// Drop removes the tasks that match.
func (a *Agenda) Drop(match func(Task) bool) {
	a.heap = slices.DeleteFunc(a.heap, func(e entry) bool { return match(e.task) })
	// A sorted list is a heap.
	slices.SortFunc(a.heap, func(x, y entry) int { return cmp.Or(cmp.Compare(x.due, y.due), cmp.Compare(x.order, y.order)) })
}

// Next is when the first task is due, or Never.
func (a *Agenda) Next() time.Duration {
	if len(a.heap) == 0 {
		return Never
	}
	return a.heap[0].due
}

// RunNext removes the first task and runs it. There must be one.
func (a *Agenda) RunNext() {
	first, n := a.heap[0], len(a.heap)-1
	last := a.heap[n]
	i := 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && a.heap[child+1].before(a.heap[child]) {
			child++
		}
		if !a.heap[child].before(last) {
			break
		}
		a.heap[i], i = a.heap[child], child
	}
	a.heap[i] = last
	a.heap[n] = entry{}
	a.heap = a.heap[:n]
	first.task.Run(first.due)
}

// Func is a function as a Task.
type Func func(now time.Duration)

// Run implements Task.
func (f Func) Run(now time.Duration) { f(now) }
