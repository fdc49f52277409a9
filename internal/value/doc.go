// Package value is the gateway's one data model. A [Doc] is an index over the
// bytes of a reply, JSON or protobuf: text stays where it arrived until it is
// copied into the response. Arguments and requests are built in Docs too.
package value

import (
	"slices"
	"sync"
	"unsafe"
)

// Doc owns a set of values. It is built by one goroutine, and may then be read
// by many.
type Doc struct {
	// Bytes is the text that values point into. Append to it freely, but never
	// change what is already there.
	Bytes []byte
	// Root is the document's top value.
	Root Value
	// Response is what a path reaches by the step $response, from any value of
	// the Doc: the status and headers that came with it. It is usually Absent.
	Response Value

	nodes  []node // nodes[0] is unused, so that 0 can mean "none"
	refs   []Value
	shapes []*Shape
	pool   *Pool
	// failures is by node, and is nil if there are none.
	failures map[uint32][]Failure
}

// node holds no pointers, so the garbage collector never scans an index.
type node struct {
	key, keyLen uint32 // in an object, a span of Bytes; in a record, key is the member's index
	a, b        uint32 // by form: a span of Bytes, 64 bits, first and last child, or an index of refs
	next        uint32 // sibling
	form        form
	flags       flags
	aux         uint16 // a record's index in shapes, or the length of an enum name's prefix
}

// form is how a node stores its value.
type form uint8

const (
	formAbsent form = iota
	formNull
	formBool
	formNumberText // a JSON number
	formInt
	formUint
	formFloat32
	formFloat64
	formJSONString // the inside of a JSON string
	formRawString  // UTF-8
	formList
	formObject
	formRecord
	formRef // stands for a value that lives elsewhere
)

type flags uint8

const (
	flagEscaped  flags = 1 << iota // a JSON string with a backslash in it
	flagFraction                   // a JSON number with a fraction or an exponent
	flagQuoted                     // an integer that JSON carries as a string
	flagLinked                     // already the child of a container
)

// maxPooledBytes keeps one huge reply from pinning its memory.
const maxPooledBytes = 8 << 20

// Pool recycles Docs. Keep one for each kind of document, so that small ones
// do not occupy, and large ones regrow, each other's memory.
type Pool struct {
	docs sync.Pool
}

// Get returns an empty Doc.
func (p *Pool) Get() *Doc {
	if d, ok := p.docs.Get().(*Doc); ok {
		return d
	}
	d := NewDoc()
	d.pool = p
	return d
}

// NewDoc returns an empty Doc that belongs to no pool.
func NewDoc() *Doc {
	return &Doc{nodes: make([]node, 1, 8)}
}

// Release returns d to its pool, if it has one. No value of d may be used
// afterwards. A Doc that is never released is simply collected.
func (d *Doc) Release() {
	if d.pool == nil || cap(d.Bytes) > maxPooledBytes || cap(d.nodes)*nodeSize > maxPooledBytes {
		return
	}
	d.Reset()
	d.pool.docs.Put(d)
}

// Reset empties d and keeps its memory.
func (d *Doc) Reset() {
	d.Response, d.failures = Value{}, nil
	clear(d.refs)
	clear(d.shapes)
	d.Bytes, d.Root, d.nodes, d.refs, d.shapes = d.Bytes[:0], Value{}, d.nodes[:1], d.refs[:0], d.shapes[:0]
}

// Clone returns a copy of d that belongs to no pool. Values that d took from
// other Docs are shared, not copied, and failures are left out.
func (d *Doc) Clone() *Doc {
	c := &Doc{Bytes: slices.Clone(d.Bytes), Root: d.Root, Response: d.Response, nodes: slices.Clone(d.nodes), refs: slices.Clone(d.refs), shapes: slices.Clone(d.shapes)}
	adopt := func(v *Value) {
		if v.doc == d {
			v.doc = c
		}
	}
	adopt(&c.Root)
	adopt(&c.Response)
	for i := range c.refs {
		adopt(&c.refs[i])
	}
	return c
}

// Size is about how many bytes d uses.
func (d *Doc) Size() int { return len(d.Bytes) + len(d.nodes)*nodeSize }

const nodeSize = int(unsafe.Sizeof(node{}))

// at returns the value of node i, following a reference.
func (d *Doc) at(i uint32) Value {
	if n := &d.nodes[i]; n.form == formRef {
		return d.refs[n.a]
	}
	return Value{d, i}
}
