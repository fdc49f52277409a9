package policy

import "github.com/breakwater-graphql/breakwater/errmap"

// verdict is what an attempt shows of an operation's health.
type verdict uint8

const (
	neutral verdict = iota
	healthy
	failing
)

// judge lets nothing count against an operation that one client could bring
// about at will. hadTime says that the attempt ran long enough to deserve a reply.
func judge(err *errmap.Error, personal, hadTime bool) verdict {
	if err == nil {
		return healthy
	}
	switch err.Origin {
	case errmap.OriginNetwork, errmap.OriginTimeout:
		return failing
	case errmap.OriginRequestEnded:
		if hadTime && err.Category == errmap.DeadlineExceeded {
			return failing
		}
	case errmap.OriginUpstream:
		switch {
		case err.Category == errmap.ResourceExhausted && !personal: // the quota is the gateway's own
			return failing
		case err.Category == errmap.ResourceExhausted:
			return neutral
		case err.Category.CallerFault():
			return healthy
		}
		return failing
	case errmap.OriginGateway, errmap.OriginIdleConnection:
	}
	return neutral
}
