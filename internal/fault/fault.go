// Package fault is the one vocabulary in which failures are injected: by a
// header, through the development API, and by drills.
package fault

import (
	"strconv"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// Kind is a way for a call to go wrong.
type Kind string

// The kinds. Code and Status are written as the code or the status itself.
const (
	Code      Kind = "code"
	Status    Kind = "status"
	Latency   Kind = "latency"
	Hang      Kind = "hang"
	Drop      Kind = "drop"
	Down      Kind = "down"
	Malformed Kind = "malformed"
)

// Fault is what happens to the calls of one target.
type Fault struct {
	// Target is the name of an upstream, or a field such as Order.stock.
	Target string
	Kind   Kind

	Category errmap.Category // of Code
	Status   int             // of Status
	Delay    time.Duration   // of Latency

	// Reason and RetryAfter are for Code and Status, and are optional.
	Reason     string
	RetryAfter time.Duration
	// Percent is the share of attempts that meet the fault, above 0 and up to 100.
	Percent float64
}

// String returns what [Parse] reads.
func (f Fault) String() string {
	text := f.Target + "="
	switch f.Kind {
	case Code:
		text += f.Category.String()
	case Status:
		text += strconv.Itoa(f.Status)
	case Latency:
		text += "latency:" + f.Delay.String()
	default:
		text += string(f.Kind)
	}
	if f.Reason != "" {
		text += ";reason=" + f.Reason
	}
	if f.RetryAfter > 0 {
		text += ";retryAfter=" + f.RetryAfter.String()
	}
	if f.Percent < 100 {
		text += ";percent=" + strconv.FormatFloat(f.Percent, 'f', -1, 64)
	}
	return text
}

// List is any number of faults. Those for one call apply in order, so a latency
// can come before an error.
type List []Fault

func (l List) String() string {
	texts := make([]string, len(l))
	for i, f := range l {
		texts[i] = f.String()
	}
	return strings.Join(texts, ", ")
}

// For returns the faults of one field's calls.
func (l List) For(upstream, field string) List {
	var own List
	for _, f := range l {
		if f.Target == upstream || f.Target == field {
			own = append(own, f)
		}
	}
	return own
}
