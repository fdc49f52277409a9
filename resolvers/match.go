package resolvers

import (
	"fmt"
	"slices"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// match is what a batch call gave for one key. Unless the field is a list, it
// has an item or an error.
type match struct {
	items []value.Value
	err   *errmap.Error
	// callFailed says that err is about the whole call rather than this key.
	callFailed bool
	culprit    culprit
	// remark is an error that came with the reply, and is about no part of it.
	remark   *errmap.Error
	staleAge time.Duration
}

// culprit says what failed a whole GraphQL batch whose items may not be null.
type culprit uint8

const (
	noCulprit culprit = iota
	anItem
	aFieldOfAnItem
)

// matcher deals a reply out to the keys of one call, never by position.
type matcher struct {
	*resolver
	// indexOf numbers the keys of the whole batch. This call's start at first.
	indexOf map[string]int
	keyRange
	flight *flight
	// firstItems backs each match's items until it has a second.
	firstItems []value.Value
	text       []byte
	parts      []value.Value
	// reported is a failure to log, beside any of the calls themselves.
	reported *errmap.Error
	// lost is a failure within the reply, which may have cost any key an item.
	lost   *errmap.Error
	remark *errmap.Error
}

func (m *matcher) noteLoss(v value.Value) {
	if err := errmap.From(v.Loss()); err != nil {
		m.lost = errmap.Worse(m.lost, asRefusal(err))
	}
}

func (m *matcher) failAll(err *errmap.Error) {
	for i := range m.matches {
		m.matches[i] = match{err: err, callFailed: true}
	}
}

// failForItem fails all the keys, and returns true, if one item's failure has
// nulled the list. The error's path has no key in it, so only a split can tell whose.
func (m *matcher) failForItem(reply value.Value) bool {
	items := reply.At(m.Select)
	for _, failure := range items.Failures() {
		at := slices.IndexFunc(failure.Beneath, func(step value.Value) bool { return step.Kind() == value.Number })
		if at < 0 || !items.IsNil() {
			continue
		}
		failed := match{err: errmap.From(failure.Err), callFailed: true, culprit: aFieldOfAnItem}
		if at == len(failure.Beneath)-1 {
			failed.culprit = anItem
		}
		for i := range m.matches {
			m.matches[i] = failed
		}
		return true
	}
	return false
}

// add deals out one page. It returns false if that is unusable, and all has failed.
func (m *matcher) add(reply value.Value) bool {
	config := m.Batch
	for _, failure := range reply.Failures() {
		m.lost = errmap.Worse(m.lost, asRefusal(errmap.From(failure.Err)))
		m.remark = m.lost
	}
	items, err := reply.Follow(m.Select)
	if err == nil {
		err = m.eachKeyed(items, config.ItemKey, m.addItem)
	}
	if errs := config.Errors; err == nil && errs != nil && errs.Select != nil {
		failures, itemKey := reply.At(errs.Select), errs.ItemKey
		if failures.Kind() == value.Object {
			itemKey = nil
		}
		err = m.eachKeyed(failures, itemKey, func(i int, failure value.Value) { m.addFailure(i, failure.At(errs.Status)) })
	}
	if err != nil {
		m.reported = m.upstream.Errors.BadReply(err)
		m.failAll(m.reported)
	}
	return err == nil
}

// isSettled reports whether no further page could change a match.
func (m *matcher) isSettled(found match) bool {
	return found.err != nil || found.items != nil && !m.IsList()
}

func (m *matcher) isComplete() bool {
	return !slices.ContainsFunc(m.matches, func(found match) bool { return !m.isSettled(found) })
}

// finish decides the keys that are still open. If pages were left unread, for
// the reason in unread, those keys fail, since their items may be on them.
func (m *matcher) finish(unread *errmap.Error, staleAge time.Duration) {
	var missing *errmap.Error
	for i := range m.matches {
		found := &m.matches[i]
		switch found.staleAge, found.remark = staleAge, m.remark; {
		case m.isSettled(*found):
		case unread != nil:
			*found = match{err: unread, callFailed: true}
		case !m.IsList():
			if missing == nil {
				missing = m.upstream.Errors.MissingKey()
			}
			found.err = missing
		}
	}
}

// eachKeyed visits the entries whose keys this call asked for. With no itemKey
// the collection is a map from key to entry.
func (m *matcher) eachKeyed(collection value.Value, itemKey []value.Path, visit func(int, value.Value)) error {
	switch kind := collection.Kind(); {
	case collection.IsNil(): // many encoders leave out an empty list
		m.noteLoss(collection)
	case kind == value.List && itemKey != nil:
		items, keyed := 0, 0
		for item := range collection.Items() {
			if m.visitByItemKey(item, itemKey, visit) {
				keyed++
			} else if err := errmap.From(item.Loss()); err != nil && err.Category != errmap.NotFound { // which a missing key is anyway
				m.noteLoss(item)
			}
			if keyed == 0 && m.lost == nil && hasScalar(item) { // not just a stand-in for a missing one
				items++
			}
		}
		if keyed == 0 && items > 0 {
			return fmt.Errorf("none of the batch's items has a key at %v; is the itemKey of %s right?", itemKey, m.Name())
		}
	case kind == value.Object && len(itemKey) <= 1:
		for key, item := range collection.Members() {
			// An object around a list of items is a select left out, not a map.
			if itemKey != nil && item.Kind() != value.Object && !item.IsNil() && !m.wants(key) {
				return fmt.Errorf("the batch's items are in an object that is not a map by key; does %s need a select?", m.Name())
			}
			m.visitKey(key, item, visit)
		}
	case kind == value.List:
		return fmt.Errorf("the batch's items are in a list, so %s needs an itemKey", m.Name())
	default:
		return fmt.Errorf("the batch's items are %s, not a list or a map", kind)
	}
	return nil
}

func (m *matcher) wants(key []byte) bool {
	_, wanted := m.indexOf[string(key)]
	return wanted
}

// visitByItemKey returns false if the item has no key.
func (m *matcher) visitByItemKey(item value.Value, itemKey []value.Path, visit func(int, value.Value)) bool {
	m.parts = m.parts[:0]
	for _, path := range itemKey {
		m.parts = append(m.parts, item.At(path))
	}
	visitParts := func() (ok bool) {
		if m.text, ok = appendKey(m.text[:0], m.parts); ok {
			m.visitKey(m.text, item, visit)
		}
		return ok
	}
	if many := m.parts[0]; many.Kind() == value.List {
		for m.parts[0] = range many.Items() {
			visitParts()
		}
		return true
	}
	return visitParts()
}

func (m *matcher) visitKey(key []byte, item value.Value, visit func(int, value.Value)) {
	if index, wanted := m.indexOf[string(key)]; wanted && m.first <= index && index < m.first+len(m.matches) {
		visit(index-m.first, item)
	}
}

func (m *matcher) addItem(i int, item value.Value) {
	if errs := m.Batch.Errors; errs != nil && errs.Select == nil && m.addFailure(i, item.At(errs.Status)) {
		return
	}
	found := &m.matches[i]
	if found.items == nil {
		found.items = m.firstItems[i : i : i+1]
	}
	switch item = item.At(m.Batch.Select); {
	case !m.IsList():
		if len(found.items) == 0 {
			found.items = append(found.items, item)
		}
	case item.Kind() == value.List && m.Field.Type.Elem.Elem == nil: // the key's items, already gathered
		for inner := range item.Items() {
			found.items = append(found.items, inner)
		}
	case !item.IsNil() || item.Failures() != nil:
		found.items = append(found.items, item)
	}
}

// addFailure returns false if status reports no failure.
func (m *matcher) addFailure(i int, status value.Value) bool {
	err := itemFailure(m.upstream.Errors, status)
	if err == nil {
		return false
	}
	err = m.redact(err, m.flight)
	m.matches[i] = match{err: m.withArgumentPaths(err)}
	m.reported = errmap.Worse(m.reported, err)
	return true
}
