package value

import "iter"

// Failure is an error that a reply reports at one of its values, which is most
// often the null that took the failed one's place.
type Failure struct {
	Err error
	// Beneath is the keys and positions that lead on to where it arose.
	Beneath []Value
	// NoData says that the reply had no data at all, so that the null is only a stand-in.
	NoData bool
}

// Fail notes a failure at v. A null that has one is what any path through it gives.
func (v Value) Fail(failure Failure) {
	if v.doc.failures == nil {
		v.doc.failures = map[uint32][]Failure{}
	}
	v.doc.failures[v.i] = append(v.doc.failures[v.i], failure)
}

// Failures returns those that are noted at v itself.
func (v Value) Failures() []Failure {
	if v.doc == nil || v.doc.failures == nil {
		return nil
	}
	return v.doc.failures[v.i]
}

// Loss returns the error that made v null, or anything in it.
func (v Value) Loss() error {
	if v.doc == nil || v.doc.failures == nil {
		return nil
	}
	if failures := v.Failures(); failures != nil && v.IsNil() {
		return failures[0].Err
	}
	if v.Kind() >= List {
		for i := v.node().a; i != 0; i = v.doc.nodes[i].next {
			if err := v.doc.at(i).Loss(); err != nil {
				return err
			}
		}
	}
	return nil
}

// HasFailures reports whether any value of d has a failure.
func (d *Doc) HasFailures() bool { return d.failures != nil }

// Failures yields all of d's, in no order. Its builder may change them.
func (d *Doc) Failures() iter.Seq[*Failure] {
	return func(yield func(*Failure) bool) {
		for _, failures := range d.failures {
			for i := range failures {
				if !yield(&failures[i]) {
					return
				}
			}
		}
	}
}
