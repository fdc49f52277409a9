package value

// Get returns the member of an object that name matches, or else Absent. A
// record gives the member's zero value when none was put in it.
func (v Value) Get(name *Name) Value {
	c := v.Cursor()
	return c.Get(name)
}

// Has reports whether an object holds something other than null under name. A
// record's zero values do not count.
func (v Value) Has(name *Name) bool {
	if v.form() == formRecord {
		member := v.shape().Member(name)
		return member != nil && v.Stored(member).Kind() != Absent
	}
	return !v.Get(name).IsNil()
}

// Lookup returns the member of an object with exactly this key.
func (v Value) Lookup(key string) Value {
	for k, member := range v.Members() {
		if string(k) == key {
			return member
		}
	}
	return Value{}
}

// Cursor reads many members of one object. Each search starts where the last
// one ended, which makes reading them in order linear.
type Cursor struct {
	object Value
	next   uint32
}

// Cursor returns a cursor at the first member of v.
func (v Value) Cursor() Cursor { return Cursor{object: v} }

// Get is [Value.Get].
func (c *Cursor) Get(name *Name) Value {
	switch c.object.form() {
	case formObject:
		for _, spelling := range name.spellings {
			if i := c.findKey(spelling); i != 0 {
				return c.object.doc.at(i)
			}
		}
	case formRecord:
		member := c.object.shape().Member(name)
		if member == nil {
			break
		}
		if i := c.findMember(member.index); i != 0 {
			return c.object.doc.at(i)
		}
		return member.zero
	case formNull:
		if c.object.Failures() != nil {
			return c.object
		}
	default:
	}
	return Value{}
}

// findKey goes once round the members, starting at the cursor.
func (c *Cursor) findKey(key string) uint32 {
	nodes, text := c.object.doc.nodes, c.object.doc.Bytes
	for _, span := range c.spans() {
		for i := span.from; i != span.to; i = nodes[i].next {
			if n := &nodes[i]; int(n.keyLen) == len(key) && string(text[n.key:n.key+n.keyLen]) == key {
				c.next = n.next
				return i
			}
		}
	}
	return 0
}

func (c *Cursor) findMember(index uint32) uint32 {
	nodes := c.object.doc.nodes
	for _, span := range c.spans() {
		for i := span.from; i != span.to; i = nodes[i].next {
			if nodes[i].key == index {
				c.next = nodes[i].next
				return i
			}
		}
	}
	return 0
}

type span struct{ from, to uint32 }

// spans are the members from the cursor on, and those before it.
func (c *Cursor) spans() [2]span {
	return [2]span{{c.next, 0}, {c.object.node().a, c.next}}
}
