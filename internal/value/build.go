package value

import (
	"math"
	"slices"
)

var constants = func() (c struct{ null, yes, list, object Value }) {
	d := NewDoc()
	c.null, c.yes, c.list, c.object = d.Null(), d.Bool(true), d.List(), d.Object()
	return c
}()

// NullValue returns a null that needs no Doc.
func NullValue() Value { return constants.null }

// True returns a true that needs no Doc.
func True() Value { return constants.yes }

// EmptyList returns a shared empty list, which must stay empty.
func EmptyList() Value { return constants.list }

// EmptyObject returns a shared empty object, which must stay empty.
func EmptyObject() Value { return constants.object }

func (d *Doc) add(n node) Value {
	// Copying n whole, just after it was built in parts, stalls the processor.
	i := len(d.nodes)
	d.nodes = append(d.nodes, node{})
	added := &d.nodes[i]
	added.a, added.b, added.form, added.flags, added.aux = n.a, n.b, n.form, n.flags, n.aux
	return Value{d, uint32(i)}
}

func (d *Doc) addBits(f form, fl flags, bits uint64) Value {
	return d.add(node{form: f, flags: fl, a: uint32(bits), b: uint32(bits >> 32)})
}

func (n *node) bits() uint64 { return uint64(n.a) | uint64(n.b)<<32 }

// Null adds a null.
func (d *Doc) Null() Value { return d.add(node{form: formNull}) }

// Bool adds a boolean.
func (d *Doc) Bool(b bool) Value {
	if b {
		return d.addBits(formBool, 0, 1)
	}
	return d.addBits(formBool, 0, 0)
}

// Int adds an integer.
func (d *Doc) Int(n int64) Value { return d.addBits(formInt, 0, uint64(n)) }

// QuotedInt adds an integer that JSON carries as a string, as protobuf's
// 64-bit ones are.
func (d *Doc) QuotedInt(n int64) Value { return d.addBits(formInt, flagQuoted, uint64(n)) }

// QuotedUint is [Doc.QuotedInt] for an unsigned integer.
func (d *Doc) QuotedUint(n uint64) Value { return d.addBits(formUint, flagQuoted, n) }

// Float adds a finite number, which is written with as many digits as a float
// of bitSize (32 or 64) needs.
func (d *Doc) Float(f float64, bitSize int) Value {
	if bitSize == 32 {
		return d.addBits(formFloat32, 0, math.Float64bits(f))
	}
	return d.addBits(formFloat64, 0, math.Float64bits(f))
}

// Span adds the string d.Bytes[start:end], which must be valid UTF-8.
func (d *Doc) Span(start, end int) Value {
	return d.add(node{form: formRawString, a: uint32(start), b: uint32(end)})
}

// String adds a copy of s, which must be valid UTF-8.
func (d *Doc) String(s string) Value {
	start := len(d.Bytes)
	d.Bytes = append(d.Bytes, s...)
	return d.Span(start, len(d.Bytes))
}

// Enum adds the name of an enum's value, whose first prefixLen bytes only
// repeat the name of its type.
func (d *Doc) Enum(name string, prefixLen int) Value {
	v := d.String(name)
	v.node().aux = uint16(prefixLen)
	return v
}

// List adds an empty list.
func (d *Doc) List() Value { return d.add(node{form: formList}) }

// Object adds an empty object.
func (d *Doc) Object() Value { return d.add(node{form: formObject}) }

// Append adds item to the end of a list. An item from another Doc is not
// copied, so that Doc must live as long as this one. Absent becomes null.
func (v Value) Append(item Value) { v.link(item) }

// Set adds item to an object that does not have key yet. See [Value.Append].
func (v Value) Set(key string, item Value) {
	n := v.link(item)
	n.key, n.keyLen = uint32(len(v.doc.Bytes)), uint32(len(key))
	v.doc.Bytes = append(v.doc.Bytes, key...)
}

// Inherit gives an object all that other has and it has not: members, failures,
// and the response, which the rest of its Doc then has too.
func (v Value) Inherit(other Value) {
	var own []string
	for key := range v.Members() {
		own = append(own, string(key))
	}
	inherit := func(key []byte, member Value) {
		if member.Kind() != Absent && !slices.Contains(own, string(key)) {
			v.Set(string(key), member)
		}
	}
	for key, member := range other.Members() {
		inherit(key, member)
	}
	if other.form() == formRecord {
		for _, member := range other.shape().members {
			if other.Stored(member).Kind() == Absent {
				inherit(member.key, member.zero)
			}
		}
	}
	for _, failure := range other.Failures() {
		v.Fail(failure)
	}
	v.doc.Response = other.doc.Response
}

// link makes item the last child of v, and returns the child's node.
func (v Value) link(item Value) *node {
	d := v.doc
	switch {
	case item.doc == nil:
		item = d.Null()
	case item.doc != d || item.node().flags&flagLinked != 0:
		d.refs = append(d.refs, item)
		item = d.add(node{form: formRef, a: uint32(len(d.refs) - 1)})
	}
	parent, child := v.node(), item.node()
	if parent.a == 0 {
		parent.a = item.i
	} else {
		d.nodes[parent.b].next = item.i
	}
	parent.b = item.i
	child.flags |= flagLinked
	return child
}

// Become makes v, wherever it is held, what other is. Both must be of one Doc,
// and other must not be added to afterwards.
func (v Value) Become(other Value) {
	n, o := v.node(), other.node()
	n.a, n.b, n.form, n.aux = o.a, o.b, o.form, o.aux
	n.flags = n.flags&flagLinked | o.flags&^flagLinked
}
