package policy

import "time"

// Config is the `policy` block of gateway.yaml. Start from [Defaults].
type Config struct {
	// Timeout bounds one attempt.
	Timeout time.Duration `yaml:"timeout"`
	Retry   Retry         `yaml:"retry"`
}

// Retry says how a failed call is sent again.
type Retry struct {
	// Attempts counts the first one too, so 1 turns retries off.
	Attempts int `yaml:"attempts"`
	// MaxDelay is the longest wait between attempts. If an upstream asks for
	// more, the client is answered at once and told the delay.
	MaxDelay time.Duration `yaml:"max_delay"`
}

// Defaults returns the settings that apply when a user gives none.
func Defaults() Config {
	return Config{
		Timeout: 3 * time.Second,
		Retry:   Retry{Attempts: 3, MaxDelay: 500 * time.Millisecond},
	}
}
