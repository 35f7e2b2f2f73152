package generate

import (
	"time"

	"github.com/firedrill/firedrill/target/document"
)

// TimeForm is how an application stores a time.
type TimeForm int

// The forms.
const (
	AsTimestamp TimeForm = iota
	AsISO                // "2026-01-01T10:00:00.123Z"
	AsDate               // "2026-01-01"
	AsUnix               // whole seconds
	AsUnixMillis
)

// Time is the time of the write plus an offset, uniform from Earliest to Latest.
type Time struct {
	Earliest, Latest time.Duration
	// Round, if set, takes the time down to a multiple of it.
	Round time.Duration
	Form  TimeForm
}

const isoLayout = "2006-01-02T15:04:05.000Z"

// Traits implements Shape.
func (s Time) Traits() Traits {
	switch s.Form {
	case AsTimestamp:
		return scalar(document.Timestamp, 0)
	case AsISO, AsDate:
		return scalar(document.String, float64(len(isoLayout)))
	default:
		return scalar(document.Int, 0)
	}
}

// New implements Shape.
func (s Time) New() Generator {
	offsets := Range{int64(s.Earliest), int64(s.Latest)}
	return func(dst []byte, c *Context) []byte {
		micros := c.micros(time.Duration(offsets.draw(&c.Random)))
		if unit := s.Round.Microseconds(); unit > 0 {
			micros -= micros % unit
		}
		layout := time.DateOnly
		switch s.Form {
		case AsTimestamp:
			return document.AppendTimestamp(dst, micros)
		case AsUnix:
			return document.AppendInt(dst, micros/1e6)
		case AsUnixMillis:
			return document.AppendInt(dst, micros/1e3)
		case AsISO:
			layout = isoLayout
		}
		return document.End(time.UnixMicro(micros).UTC().AppendFormat(document.Begin(dst, document.String), layout), len(dst))
	}
}

func (c *Context) micros(offset time.Duration) int64 {
	return epochMicros + (c.Now + offset).Microseconds()
}
