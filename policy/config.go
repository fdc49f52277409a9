package policy

import "time"

// Config is the `policy` block of gateway.yaml. Start from [Defaults].
type Config struct {
	// Timeout bounds one attempt.
	Timeout time.Duration `yaml:"timeout"`
	Retry   Retry         `yaml:"retry"`
	Breaker Breaker       `yaml:"breaker"`
	Hedge   Hedge         `yaml:"hedge"`
	Stale   Stale         `yaml:"stale"`

	// These belong to an upstream as a whole.
	Bulkhead  Bulkhead  `yaml:"bulkhead"`
	RateLimit RateLimit `yaml:"rate_limit"`
}

// Retry says how a failed call is sent again.
type Retry struct {
	// Attempts counts the first one too, so 1 turns retries off.
	Attempts int `yaml:"attempts"`
	// MaxDelay is the longest wait between attempts. If an upstream asks for
	// more, the client is answered at once and told the delay.
	MaxDelay time.Duration `yaml:"max_delay"`
	// Budget is how many retries and hedges each call earns for its operation,
	// and Burst is how many can be saved up.
	Budget float64 `yaml:"budget" zero:"ok"`
	Burst  int     `yaml:"burst"`
}

// Breaker says when to stop calling an operation. It opens when, with no success
// in between, Requests requests and Calls calls have failed over at least After.
// After twice that time, two requests are enough.
type Breaker struct {
	Enabled  bool          `yaml:"enabled"`
	Requests int           `yaml:"requests"`
	Calls    int           `yaml:"calls"`
	After    time.Duration `yaml:"after" zero:"ok"`
	// Delay is the time between probes while it is open.
	Delay time.Duration `yaml:"delay"`
}

// Bulkhead bounds the calls to an upstream. One operation may use half of
// Concurrency and half of Queue.
type Bulkhead struct {
	Enabled     bool          `yaml:"enabled"`
	Concurrency int           `yaml:"concurrency"`
	Queue       int           `yaml:"queue" zero:"ok"`
	MaxWait     time.Duration `yaml:"max_wait" zero:"ok"`
	// Window is how many of one field's calls a request has under way at once.
	Window int `yaml:"window"`
}

// Hedge sends a read a second time if the first is slow.
type Hedge struct {
	// Delay is how slow. Zero turns hedging off.
	Delay time.Duration `yaml:"delay" zero:"ok"`
}

// RateLimit spaces out the calls to an upstream.
type RateLimit struct {
	// PerSecond is zero for no limit.
	PerSecond float64 `yaml:"per_second" zero:"ok"`
	// MaxWait is how long a call may wait for its turn.
	MaxWait time.Duration `yaml:"max_wait" zero:"ok"`
}

// Stale answers a failed read with the last good reply to the same call. It is
// carried out by the caller of a [Chain], which knows when calls are the same.
type Stale struct {
	// MaxAge is zero to keep no replies.
	MaxAge time.Duration `yaml:"max_age" zero:"ok"`
}

// Defaults returns the settings that apply when a user gives none.
func Defaults() Config {
	return Config{
		Timeout:   3 * time.Second,
		Retry:     Retry{Attempts: 3, MaxDelay: 500 * time.Millisecond, Budget: 0.1, Burst: 50},
		Breaker:   Breaker{Enabled: true, Requests: 8, Calls: 20, After: time.Second, Delay: 500 * time.Millisecond},
		Bulkhead:  Bulkhead{Enabled: true, Concurrency: 512, Queue: 1024, MaxWait: 500 * time.Millisecond, Window: 64},
		RateLimit: RateLimit{MaxWait: time.Second},
	}
}
