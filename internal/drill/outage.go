package drill

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
)

// outage compares a run in which one upstream failed with the healthy one.
//
// A value depends on the upstream if a field that calls it lies on the way from
// the root to that value. No value is ever compared with another.
type outage struct {
	op             *operation
	upstream       string
	healthy        *baseline
	response       *response
	requestTimeout time.Duration
}

func (o outage) judge(run *Run) {
	run.checkContract(o.response)
	if !o.response.executed {
		return
	}
	if !o.response.struck() {
		run.add(Finding{
			Kind:    Inconclusive,
			Message: fmt.Sprintf("the run never reached %s, though the healthy one did", o.upstream),
			Fix:     "use data that stays the same from run to run, and lower --concurrency if the upstreams are overloaded",
		})
	}
	explained, judged := map[string]bool{}, map[string]bool{}
	for _, e := range o.response.errors {
		landing, isNull := o.response.landing(e)
		if !isNull {
			continue
		}
		explained[landing.String()] = true
		if key := e.Path.general().String(); !judged[key] {
			judged[key] = true
			o.judgeError(run, e, landing)
		}
	}
	run.Values = o.healthy.values - o.judgeNulls(run, explained)
}

func (o outage) judgeError(run *Run, e entry, landing path) {
	switch {
	case e.Extensions.Upstream == o.upstream:
		o.judgeSpread(run, e, landing)
	case o.starved(e):
		run.add(Finding{
			Kind:    WipedOut,
			Message: fmt.Sprintf("while %s hangs, it uses up the time that later fields need", o.upstream),
			Fix:     fmt.Sprintf("set upstreams.%s.policy.timeout well below limits.request_timeout", o.upstream),
			Lost:    []string{e.Path.general().String()},
		})
	case !o.healthy.had(e):
		run.Disturbed = true
	}
}

// starved reports whether a field had no time left when its turn came. Only the
// fields of a mutation wait for their turn.
func (o outage) starved(e entry) bool {
	return o.op.isMutation() && o.response.took >= o.requestTimeout && e.Extensions.Category == errmap.DeadlineExceeded.String() && !o.healthy.had(e)
}

// judgeSpread looks for what a null took with it on its way up to landing.
func (o outage) judgeSpread(run *Run, e entry, landing path) {
	if len(landing) == len(e.Path) {
		return
	}
	chain := o.op.trace(e.Path, func(f *field) bool { return o.failure(f) != nil && f.def.Type.NonNull })
	if chain == nil || slices.ContainsFunc(chain[:len(chain)-1], o.callsUpstream) {
		return // beneath a call to the same upstream, whose stale reply stood in
	}
	var lost []string
	keys, seen := e.Path.keys(), visits{}
	for depth := len(landing.keys()); depth < len(keys); depth++ {
		next := chain[depth+1]
		// Other types of object are lost only as other items of a list that is lost whole.
		anyType := slices.ContainsFunc(e.Path[len(landing):afterKeys(e.Path, depth+1)], isItem)
		for _, sibling := range chain[depth].children() {
			if anyType || sibling.owner == next.owner {
				lost = append(lost, o.independent(sibling, keys[:depth].child(sibling.key), seen)...)
			}
		}
	}
	if lost != nil {
		slices.Sort(lost)
		run.add(o.blame(chain[len(chain)-1], landing, slices.Compact(lost)))
	}
}

// afterKeys returns the length of the shortest start of p that has n keys.
func afterKeys(p path, n int) (length int) {
	for ; n > 0; length++ {
		if !isItem(p[length]) {
			n--
		}
	}
	return length
}

func (o outage) callsUpstream(f *field) bool { return f.upstream() == o.upstream }

// independent lists the places from f down that had values which need no call to the upstream.
func (o outage) independent(f *field, at path, seen visits) (places []string) {
	f.walk(at, seen, func(f *field, at path) bool {
		place := at.String()
		if o.callsUpstream(f) || !o.healthy.filled[place] {
			return false
		}
		if len(f.selections) == 0 || o.healthy.answered[place] {
			places = append(places, place)
		}
		return true
	})
	return places
}

func (o outage) blame(culprit *field, landing path, lost []string) Finding {
	nullable := func(t *ast.Type) string { return strings.TrimSuffix(t.String(), "!") }
	changes := []string{fmt.Sprintf("change its type from %s to %s", culprit.def.Type, nullable(culprit.def.Type))}
	for _, name := range culprit.owner.Interfaces {
		if def := o.op.schema.Public.Types[name].Fields.ForName(culprit.def.Name); def != nil && def.Type.NonNull {
			changes = append(changes, fmt.Sprintf("that of %s.%s (%s) to %s", name, def.Name, lineOf(def.Type.Position), nullable(def.Type)))
		}
	}
	at := lineOf(culprit.def.Type.Position)
	return Finding{
		Kind: WipedOut, File: at.File, Line: at.Line, Fix: strings.Join(changes, ", and "), Null: landing.general().String(), Lost: lost,
		Message: fmt.Sprintf("the ! on %s lets a failure of %s wipe out data that does not depend on it", culprit.coordinate(), o.upstream),
	}
}

// failure returns that of a call to the upstream which f made or shared, or nil.
func (o outage) failure(f *field) *waterfall.Failure {
	if !o.callsUpstream(f) {
		return nil
	}
	for _, call := range o.response.calls {
		if call.Upstream == o.upstream && call.Failure != nil && !call.Stale {
			return call.Failure
		}
	}
	return nil
}

// judgeNulls requires an entry for each null that the outage left, and returns
// how many of the healthy run's values those nulls replaced.
func (o outage) judgeNulls(run *Run, explained map[string]bool) (lost int) {
	walkData(o.response.data, nil, func(value any, at path) bool {
		if value != nil {
			return true
		}
		before, _, _ := follow(o.healthy.data, at)
		if before != nil && (explained[at.String()] || o.judgeSilentNull(run, at)) {
			lost += countValues(before, at)
		}
		return false
	})
	return lost
}

// judgeSilentNull reports whether a new null with no entry is the outage's
// doing, rather than data that has changed since the healthy run.
func (o outage) judgeSilentNull(run *Run, at path) bool {
	chain := o.op.trace(at, func(f *field) bool { return o.failure(f) != nil })
	if chain == nil {
		return false
	}
	f := chain[len(chain)-1]
	category, _ := errmap.ParseCategory(o.failure(f).Category)
	switch {
	case slices.Contains(f.binding().NullOn, category):
	case o.healthy.vacant[at.keys().String()]:
		return false // some parents have no key to call with, and this may now be one of them
	default:
		run.add(Finding{Kind: BrokenContract, Message: fmt.Sprintf("%s became null with no entry in errors", at.general())})
	}
	return true
}
