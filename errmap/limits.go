package errmap

import "strings"

// One error is repeated for every position that it nulls, so whatever an
// upstream or a client put in it is bounded. Lengths are in bytes.
const (
	maxMessage       = 512
	maxName          = 256
	maxMetadataValue = 1024
	maxViolations    = 50
	maxCause         = 4096
)

// clip returns valid UTF-8 of at most limit bytes, marking any cut.
func clip(text string, limit int) string {
	const mark = "…"
	if len(text) > limit {
		text = text[:limit-len(mark)] + mark
	}
	return strings.ToValidUTF8(text, "")
}
