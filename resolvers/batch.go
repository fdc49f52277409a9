package resolvers

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/engine"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// batch is the inputs whose calls would differ only in their keys.
type batch struct {
	// input is any one of them, for the references that are not keys.
	input engine.Input
	rest  inputKey
	// keys holds each key once, and indexOf finds one by its text.
	keys    []value.Value
	indexOf map[string]int
	matches []match // as keys, once loaded
}

// want is the keys that one input needs: wantedKeys[start:end], in batch.
type want struct {
	batch      *batch
	start, end int
}

// batcher sorts a field's inputs into batches.
type batcher struct {
	*resolver
	scope      scope
	batches    []*batch
	byRest     map[inputKey]*batch
	wantedKeys []int
	text       []byte
	parts      []value.Value
}

func (s *session) resolveBatched(ctx context.Context, r *resolver, inputs []engine.Input, results []engine.Result) {
	b := &batcher{
		resolver:   r,
		scope:      *s.newScope(engine.Input{}),
		byRest:     map[inputKey]*batch{},
		wantedKeys: make([]int, 0, len(inputs)),
	}
	s.keep(b.scope.doc)
	wants := make([]want, len(inputs))
	for i, input := range inputs {
		wants[i] = b.want(input, &results[i])
	}
	calls := 0
	for _, batch := range b.batches {
		calls += (len(batch.keys) + r.Batch.Max - 1) / r.Batch.Max
	}
	err := s.allowance.spendCalls(calls)
	if err == nil {
		s.load(ctx, r, b.batches)
	} else {
		r.observer.Failed(ctx, r.name, err)
	}
	for i, w := range wants {
		if w.batch != nil {
			if results[i].Err = err; err == nil {
				results[i] = b.result(w)
			}
		}
	}
}

// want registers an input's keys, or else sets its result.
func (b *batcher) want(input engine.Input, result *engine.Result) want {
	var lacking bool
	if *result, lacking = b.withoutCall(input); lacking {
		return want{}
	}
	b.scope.Input, b.parts = input, b.parts[:0]
	for _, template := range b.Batch.Key {
		part := b.scope.evaluate(template)
		if part.IsNil() {
			return want{}
		}
		b.parts = append(b.parts, part)
	}

	w, ok := want{batch: b.batchFor(input), start: len(b.wantedKeys)}, true
	if many := b.parts[0]; many.Kind() == value.List && b.IsList() {
		for key := range many.Items() {
			if b.parts[0] = key; !key.IsNil() {
				ok = b.addKey(w.batch) && ok
			}
		}
	} else {
		ok = b.addKey(w.batch)
	}
	if !ok {
		result.Err = errmap.BadValue("", fmt.Sprintf("the key of %s must be a string, a number or a boolean", b.Name()))
		return want{}
	}
	w.end = len(b.wantedKeys)
	return w
}

func (b *batcher) batchFor(input engine.Input) *batch {
	b.text = b.scope.appendVarying(b.text[:0], b.references)
	if n := len(b.batches); n > 0 && b.batches[n-1].rest == (inputKey{input.Subquery, string(b.text)}) { // as is usual
		return b.batches[n-1]
	}
	found := b.byRest[inputKey{input.Subquery, string(b.text)}]
	if found == nil {
		found = &batch{input: input, rest: inputKey{input.Subquery, string(b.text)}, indexOf: map[string]int{}}
		b.byRest[found.rest] = found
		b.batches = append(b.batches, found)
	}
	return found
}

// addKey wants the key in b.parts, and returns false if that is no key.
func (b *batcher) addKey(to *batch) bool {
	var ok bool
	if b.text, ok = appendKey(b.text[:0], b.parts); !ok {
		return false
	}
	index, known := to.indexOf[string(b.text)]
	if !known {
		key := b.parts[0]
		if b.Batch.Composite {
			key = b.scope.doc.Object()
			for i, name := range b.Batch.PartNames() {
				key.Set(name, b.parts[i])
			}
		}
		index = len(to.keys)
		to.indexOf[string(b.text)], to.keys = index, append(to.keys, key)
	}
	b.wantedKeys = append(b.wantedKeys, index)
	return true
}

// appendKey gives two keys the same text just if they match.
func appendKey(dst []byte, parts []value.Value) ([]byte, bool) {
	for _, part := range parts {
		if !part.IsScalar() {
			return dst, false
		}
		if dst = part.AppendKey(dst); len(parts) > 1 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(len(dst)))
		}
	}
	return dst, true
}

func (b *batcher) result(w want) engine.Result {
	var all engine.Result
	if b.IsList() {
		all.Value = b.scope.doc.List()
	}
	for _, index := range b.wantedKeys[w.start:w.end] {
		found := &w.batch.matches[index]
		switch {
		case found.callFailed: // which nullOn does not hide
			return engine.Result{Err: found.err}
		case found.err != nil:
			// Among many keys, one that nullOn covers is just left out.
			if result := b.failed(found.err); result.Err != nil || w.end-w.start == 1 {
				return result
			}
		case !b.IsList():
			return engine.Result{Value: found.items[0], Remark: found.remark, StaleAge: found.staleAge}
		}
		for _, item := range found.items {
			all.Value.Append(item)
		}
		all.StaleAge, all.Remark = max(all.StaleAge, found.staleAge), cmp.Or(all.Remark, found.remark)
	}
	return all
}
