package report

import (
	"net/http"
	"sync"
	"time"

	"github.com/firedrill/firedrill/analyzer/record"
)

// Live returns a handler for the report on a run that is still going on. The
// page asks the same path for its new content every few seconds.
func Live(snapshot func() (*record.Run, error)) http.Handler { return &live{snapshot: snapshot} }

type live struct {
	snapshot func() (*record.Run, error)

	mutex   sync.Mutex
	page    *page
	expires time.Time
}

// current keeps a page for ten times as long as it took to make, so that no
// number of viewers can take much time from the server that they are watching.
func (l *live) current() (*page, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if began := time.Now(); !began.Before(l.expires) {
		run, err := l.snapshot()
		if err != nil {
			return nil, err
		}
		l.page = newPage(true, run)
		l.expires = time.Now().Add(max(10*time.Since(began), time.Second/4))
	}
	return l.page, nil
}

func (l *live) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	name := "page"
	if request.URL.Query().Has("update") {
		name = "content"
	}
	var body []byte
	p, err := l.current()
	if err == nil {
		body, err = render(name, p)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Frame-Options", "DENY")
	_, _ = w.Write(body) // a viewer that has gone needs no answer
}
