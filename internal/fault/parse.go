package fault

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Targets are the names that a fault may be aimed at.
type Targets struct {
	Upstreams []string
	// Fields are those that make calls, such as Order.stock.
	Fields []string
}

var (
	plainKinds = []Kind{Hang, Drop, Down, Malformed}
	reasonForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,62}$`)
)

// Parse reads faults with commas or line breaks between them, such as
//
//	inventory=UNAVAILABLE;reason=STOCK_DOWN;retryAfter=2s, Order.reviews=latency:1s;percent=25
//
// Its error lists the choices, and is fit for a client.
func Parse(text string, targets Targets) (List, error) {
	var list List
	for item := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item == "" {
			continue
		}
		f, err := parseOne(item, targets)
		if err != nil {
			return nil, err
		}
		list = append(list, f)
	}
	return list, nil
}

func parseOne(text string, targets Targets) (Fault, error) {
	parts := strings.Split(text, ";")
	target, kind, found := cut(parts[0], "=")
	if !found {
		return Fault{}, fmt.Errorf("%.40q is not a fault; write TARGET=KIND, as in inventory=UNAVAILABLE", text)
	}
	if err := targets.check(target); err != nil {
		return Fault{}, err
	}
	f := Fault{Target: target, Percent: 100}
	err := f.setKind(kind)
	for _, option := range parts[1:] {
		if err == nil && strings.TrimSpace(option) != "" {
			err = f.setOption(option)
		}
	}
	return f, err
}

func cut(text, separator string) (before, after string, found bool) {
	before, after, found = strings.Cut(text, separator)
	return strings.TrimSpace(before), strings.TrimSpace(after), found
}

func (t Targets) check(target string) error {
	switch {
	case slices.Contains(t.Upstreams, target) || slices.Contains(t.Fields, target):
		return nil
	case strings.Contains(target, "."):
		return fmt.Errorf("%.60q is not a field that makes a call; %s", target, problem.Suggest(target, t.Fields))
	}
	return fmt.Errorf("%.40q is not an upstream; choose from %s, or name a field as Type.field", target, strings.Join(t.Upstreams, ", "))
}

func (f *Fault) setKind(text string) error {
	var isCode bool
	name, argument, _ := cut(text, ":")
	f.Kind = Kind(strings.ToLower(name))
	status, notNumber := strconv.Atoi(text)
	switch f.Category, isCode = errmap.ParseCategory(strings.ToUpper(text)); {
	case isCode:
		f.Kind = Code
	case notNumber == nil && http.StatusMultipleChoices <= status && status < 600:
		f.Kind, f.Status = Status, status
	case f.Kind == Latency:
		if f.Delay, _ = time.ParseDuration(argument); f.Delay <= 0 {
			return errors.New("latency needs a duration, as in latency:200ms")
		}
	case !slices.Contains(plainKinds, f.Kind) || argument != "":
		return fmt.Errorf("%.40q is not a kind of fault; choose from latency:DURATION, hang, drop, down, malformed, an HTTP status from 300 to 599, or %s",
			text, strings.Join(errmap.CategoryNames(), ", "))
	}
	return nil
}

func (f *Fault) setOption(option string) error {
	name, text, _ := cut(option, "=")
	switch isReply := f.Kind == Code || f.Kind == Status; {
	case name == "percent":
		if f.Percent, _ = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); !(f.Percent > 0 && f.Percent <= 100) {
			return errors.New("percent must be above 0, and at most 100")
		}
	case name != "reason" && name != "retryAfter":
		return fmt.Errorf("%.40q is not an option of a fault; choose from reason, retryAfter, percent", name)
	case !isReply:
		return fmt.Errorf("%s goes with a gRPC code or an HTTP status, not with %s", name, f.Kind)
	case name == "reason":
		if f.Reason = text; !reasonForm.MatchString(text) {
			return errors.New("reason must be a code such as STOCK_DOWN")
		}
	default:
		if f.RetryAfter, _ = time.ParseDuration(text); f.RetryAfter <= 0 {
			return errors.New("retryAfter needs a duration, as in retryAfter=2s")
		}
	}
	return nil
}
