package drill

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/operation"
	"github.com/breakwater-graphql/breakwater/internal/waterfall"
)

// outage compares a run in which one upstream failed with the healthy one.
//
// A value depends on the upstream if a field that calls it lies on the way from
// the root to that value. No value is ever compared with another.
type outage struct {
	op             *operation.Operation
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
		if key := e.Path.General().String(); !judged[key] {
			judged[key] = true
			o.judgeError(run, e, landing)
		}
	}
	run.Values = o.healthy.values - o.judgeNulls(run, explained)
}

func (o outage) judgeError(run *Run, e entry, landing operation.Path) {
	switch {
	case e.Extensions.Upstream == o.upstream:
		o.judgeSpread(run, e, landing)
	case o.starved(e):
		run.add(Finding{
			Kind:    WipedOut,
			Message: fmt.Sprintf("while %s hangs, it uses up the time that later fields need", o.upstream),
			Fix:     fmt.Sprintf("set upstreams.%s.policy.timeout well below limits.request_timeout", o.upstream),
			Lost:    []string{e.Path.General().String()},
		})
	case !o.healthy.had(e):
		run.Disturbed = true
	}
}

// starved reports whether a field had no time left when its turn came. Only the
// fields of a mutation wait for their turn.
func (o outage) starved(e entry) bool {
	return o.op.IsMutation() && o.response.took >= o.requestTimeout && e.Extensions.Category == errmap.DeadlineExceeded.String() && !o.healthy.had(e)
}

// judgeSpread looks for what a null took with it on its way up to landing.
func (o outage) judgeSpread(run *Run, e entry, landing operation.Path) {
	if len(landing) == len(e.Path) {
		return
	}
	culprit := o.op.Find(e.Path, func(f *operation.Field) bool { return o.failure(f) != nil && len(f.Landing) == len(landing) })
	if culprit == nil || culprit.Parent.DependsOn(o.upstream) {
		return // beneath a call to the same upstream, whose stale reply stood in
	}
	var lost []string
	for _, f := range culprit.Collateral() {
		if place := f.Place.Keys().String(); o.healthy.answered[place] || f.IsLeaf() && o.healthy.filled[place] {
			lost = append(lost, place)
		}
	}
	if lost != nil {
		slices.Sort(lost)
		run.add(o.blame(culprit, landing, slices.Compact(lost)))
	}
}

func (o outage) blame(culprit *operation.Field, landing operation.Path, lost []string) Finding {
	nullable := func(t *ast.Type) string { return strings.TrimSuffix(t.String(), "!") }
	changes := []string{fmt.Sprintf("change its type from %s to %s", culprit.Def.Type, nullable(culprit.Def.Type))}
	for _, name := range culprit.Owner.Interfaces {
		if def := o.op.Schema.Public.Types[name].Fields.ForName(culprit.Def.Name); def != nil && def.Type.NonNull {
			changes = append(changes, fmt.Sprintf("that of %s.%s (%s) to %s", name, def.Name, operation.LineOf(def.Type.Position), nullable(def.Type)))
		}
	}
	at := operation.LineOf(culprit.Def.Type.Position)
	return Finding{
		Kind: WipedOut, File: at.File, Line: at.Line, Fix: strings.Join(changes, ", and "), Null: landing.General().String(), Lost: lost,
		Message: fmt.Sprintf("the ! on %s lets a failure of %s wipe out data that does not depend on it", culprit.Coordinate(), o.upstream),
	}
}

// failure returns that of a call to the upstream which f made or shared, or nil.
func (o outage) failure(f *operation.Field) *waterfall.Failure {
	if f.Upstream() != o.upstream {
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
	walkData(o.response.data, nil, func(value any, at operation.Path) bool {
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
func (o outage) judgeSilentNull(run *Run, at operation.Path) bool {
	f := o.op.Find(at, func(f *operation.Field) bool { return o.failure(f) != nil })
	if f == nil {
		return false
	}
	category, _ := errmap.ParseCategory(o.failure(f).Category)
	switch {
	case slices.Contains(f.Binding().NullOn, category):
	case o.healthy.vacant[at.Keys().String()]:
		return false // some parents have no key to call with, and this may now be one of them
	default:
		run.add(Finding{Kind: BrokenContract, Message: fmt.Sprintf("%s became null with no entry in errors", at.General())})
	}
	return true
}
