package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/deadline"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/schema"
)

// fetchedObjects is what was fetched for all the objects of one type at one
// place in the response. They are numbered in document order, so the writer
// finds each one's results just by counting.
type fetchedObjects struct {
	fields []fetchedField // by field.fetchIndex
	// carried is kept for deferred fields. It is as in objects.
	carried []value.Value
	written int
}

type fetchedField struct {
	results  []Result         // of a bound field, one for each parent
	children []fetchedObjects // as field.children
}

// site is a bound field whose parents are all known.
type site struct {
	field   *field
	args    value.Value
	parents objects
	fetched *fetchedField
}

// objects are the values at one place in the response.
type objects struct {
	values []value.Value
	// carried is what was handed down to each. It is nil if that is nothing.
	carried []value.Value
}

// gather appends the sites that can be reached from parents with no call.
func (x *execution) gather(sites []site, fields []*field, parents objects, fetched []fetchedField) []site {
	for i, f := range fields {
		args, err := x.arguments(f)
		switch {
		case err != nil: // the writer reports it
		case !x.count(len(parents.values)):
			return nil
		case f.def.binding != nil:
			sites = append(sites, site{f, args, parents, &fetched[i]})
		case f.def.compute != nil:
			sites = x.descend(sites, f, &fetched[i], parents, func(i int) value.Value { return f.def.compute(parents.values[i], args) })
		default:
			sites = x.descend(sites, f, &fetched[i], parents, func(i int) value.Value { return parents.values[i].At(f.from) })
		}
	}
	return sites
}

// count guards against joins that multiply objects while making few calls.
func (x *execution) count(more int) bool {
	if x.objects.Add(int64(more)) > int64(x.limits.Objects) {
		x.abandon(Exceeded("objects", x.limits.Objects, "the operation joins too many objects"))
		return false
	}
	return true
}

// descend gathers beneath a field, which has valueAt(i) on the ith of its parents.
func (x *execution) descend(sites []site, f *field, fetched *fetchedField, parents objects, valueAt func(int) value.Value) []site {
	s := sorter{byMember: make([]objects, len(f.children)), room: x.limits.Objects, isRemote: f.isRemote}
	for i := 0; i < len(parents.values) && s.room >= 0; i++ {
		if parents.carried != nil {
			s.carried = &parents.carried[i]
		}
		s.add(f.def.typ, valueAt(i))
	}
	if s.room < 0 && !x.count(x.limits.Objects+1) {
		return nil
	}
	fetched.children = make([]fetchedObjects, len(f.children))
	for member, found := range s.byMember {
		if fields := f.children[member].fetching; len(found.values) > 0 {
			fetched.children[member] = fetchedObjects{fields: make([]fetchedField, len(fields)), carried: found.carried}
			sites = x.gather(sites, fields, found, fetched.children[member].fields)
		}
	}
	return sites
}

// sorter finds the objects in a field's values, and sorts them by type. It must
// accept exactly those that the writer will write.
type sorter struct {
	byMember []objects
	carried  *value.Value
	room     int
	isRemote bool
}

func (s *sorter) add(t *typeRef, v value.Value) {
	if t.kind == kindList {
		if len(s.byMember) == 1 {
			s.byMember[0].values = slices.Grow(s.byMember[0].values, v.Len())
		}
		for item := range v.Items() {
			s.add(t.item, item)
		}
	} else if v.Kind() == value.Object {
		if member := t.named.memberOf(v, s.isRemote); member >= 0 {
			found := &s.byMember[member]
			if found.values = append(found.values, v); s.carried != nil {
				found.carried = append(found.carried, *s.carried)
			}
			s.room--
		}
	}
}

// fetch resolves sites and everything beneath them. Sites of one binding, such
// as aliases, go together so that they can share a batch; each binding advances
// on its own, so a slow upstream holds up only what depends on it.
func (x *execution) fetch(ctx context.Context, sites []site) {
	if len(sites) == 0 || x.abandoned.Load() != nil {
		return
	}
	slices.SortStableFunc(sites, func(a, b site) int { return a.binding().Index - b.binding().Index })
	first, rest := cutGroup(sites)
	if len(rest) > 0 {
		var others sync.WaitGroup
		defer others.Wait()
		for len(rest) > 0 {
			var group []site
			group, rest = cutGroup(rest)
			others.Go(func() {
				defer x.abandonOnPanic(ctx)
				x.fetchGroup(ctx, group)
			})
		}
	}
	x.fetchGroup(ctx, first)
}

// cutGroup splits off the leading sites that have one binding.
func cutGroup(sites []site) (group, rest []site) {
	end := 1
	for end < len(sites) && sites[end].binding() == sites[0].binding() {
		end++
	}
	return sites[:end], sites[end:]
}

func (s site) binding() *schema.Binding { return s.field.def.binding }

// inputsOf returns nil if it has abandoned the execution.
func (x *execution) inputsOf(group []site) []Input {
	total := 0
	for _, s := range group {
		total += len(s.parents.values)
	}
	var subqueries []*Subquery
	if group[0].binding().GraphQL != nil {
		if subqueries = x.subqueries(group); subqueries == nil {
			return nil
		}
	}
	inputs := make([]Input, 0, total)
	for at, s := range group {
		input := Input{Args: s.args}
		if subqueries != nil {
			input.Subquery = subqueries[at]
		}
		var unaliased *value.Doc
		if joins := s.field.joins; joins != nil && joins[0].alias != "" {
			unaliased = value.NewDoc()
		}
		for i, parent := range s.parents.values {
			if input.Parent = parent; unaliased != nil {
				input.Parent = s.field.unalias(unaliased, parent)
			}
			if s.parents.carried != nil {
				input.Carried = s.parents.carried[i]
			}
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (x *execution) fetchGroup(ctx context.Context, group []site) {
	inputs := x.inputsOf(group)
	if inputs == nil {
		return
	}
	results := make([]Result, len(inputs))
	if len(inputs) > 1 && slices.ContainsFunc(group, func(s site) bool { return s.field.fetchesBelow }) {
		sooner := leaveTime(ctx)
		x.resolve(sooner, group[0].binding(), inputs, results)
		sooner.Cancel()
	} else {
		x.resolve(ctx, group[0].binding(), inputs, results)
	}
	for i := range results {
		if results[i].Unrepeatable {
			x.written.Store(true)
		}
		if results[i].Err != nil && x.onError == Halt {
			x.stop(results[i].Err)
		}
		if results[i].Applied {
			x.applied.Store(true)
		}
	}

	var next []site
	for _, s := range group {
		own := results[:len(s.parents.values)]
		if key := s.field.def.entity; key != nil {
			key.complete(inputs, own)
		}
		s.fetched.results = own
		if s.field.fetchesBelow {
			if s.binding().Carry != nil {
				s.parents.carried = make([]value.Value, len(own))
				for i := range own {
					s.parents.carried[i] = inputs[i].Carried
				}
			}
			next = x.descend(next, s.field, s.fetched, s.parents, func(i int) value.Value { return own[i].Value })
		}
		inputs, results = inputs[len(own):], results[len(own):]
	}
	x.fetch(ctx, next)
}

// leaveTime holds back a fifth of the time that is left, so that one call which
// hangs cannot cost the fields beneath its siblings.
func leaveTime(ctx context.Context) *deadline.Context {
	end, _ := ctx.Deadline()
	return deadline.At(ctx, end.Add(-time.Until(end)/5))
}

// resolve lets a panic cost only the field that caused it.
func (x *execution) resolve(ctx context.Context, binding *schema.Binding, inputs []Input, results []Result) {
	defer func() {
		if r := recover(); r != nil {
			err := *x.panicked(ctx, r)
			if binding.IsMutation {
				err.Outcome, err.OutcomeUnknown = errmap.MaybeApplied, true
			}
			for i := range results {
				results[i] = Result{Err: &err, Unrepeatable: binding.IsMutation}
			}
		}
	}()
	x.session.Resolve(ctx, binding, inputs, results)
}
