package policy

import (
	"sync"
	"time"
)

const (
	fewestPermits = 8
	// After calm with no timeout, withheld permits come back whatever the pace.
	calm = time.Minute
)

// pace takes an overloaded operation's permits out of use.
//
// A service that has more calls waiting than it can answer within the timeout
// soon answers none in time. So each timeout withholds a permit, down to as many
// as the operation has lately answered in three quarters of a timeout. That is
// also about what it needs to resume at once after an outage.
//
// Overload shows first as slow answers. Timeouts with none of those before them
// are an outage, or a few bad keys, and withhold nothing.
type pace struct {
	permits int

	mu       sync.Mutex
	withheld int
	// answers counts those of the current period, and of the last one that had any.
	periodEnd             time.Time
	answers               [2]int
	lastTimeout, lastSlow time.Time
}

func (p *pace) sustainable() int { return max(p.answers[0], p.answers[1], fewestPermits) }

// answered returns how many withheld permits go back into use.
func (p *pace) answered(now time.Time, took, timeout time.Duration) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.After(p.periodEnd) {
		p.periodEnd, p.answers = now.Add(timeout*3/4), [2]int{0, p.answers[0]}
	}
	if p.answers[0]++; took > timeout/2 {
		p.lastSlow = now
	}
	if p.withheld == 0 || p.permits-p.withheld >= p.sustainable() && now.Sub(p.lastTimeout) < calm {
		return 0
	}
	p.withheld--
	return 1
}

// timedOut returns 1 if the call's permit is to be withheld, and else 0.
func (p *pace) timedOut(now time.Time, timeout time.Duration) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lastTimeout = now; now.Sub(p.lastSlow) > 2*timeout || p.permits-p.withheld <= p.sustainable() {
		return 0
	}
	p.withheld++
	return 1
}
