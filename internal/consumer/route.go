package consumer

import (
	"strings"
	"time"
)

// Route is the topics that a group's records pass through.
type Route struct {
	Topic, Group string
	// Delays has one for each retry topic, in order.
	Delays []time.Duration
}

// Topics returns the live topic, then the retry topics, and last the dead letters.
func (r Route) Topics() []string {
	topics := []string{r.Topic}
	for _, delay := range r.Delays {
		topics = append(topics, r.Topic+".retry."+spell(delay))
	}
	return append(topics, r.DeadLetterTopic())
}

// DeadLetterTopic is where records go that the group has given up on.
func (r Route) DeadLetterTopic() string { return r.Topic + ".DLQ" }

// spell writes 5m where String gives 5m0s.
func spell(delay time.Duration) string {
	text := delay.String()
	if delay%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if delay%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
