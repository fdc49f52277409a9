package value

import "slices"

// Shape declares the members of a record: an object, such as a protobuf
// message, whose keys are known beforehand and whose absent members may still
// have a value. Add every member before the Shape is used.
type Shape struct {
	members []*Member
	byName  map[string]*Member
}

// Member is one member of a [Shape].
type Member struct {
	shape *Shape
	index uint32
	key   []byte
	zero  Value
}

// Add declares a member. Its key is the name in JSON, and alias is another
// name that finds it. A record that holds nothing for it gives zero.
func (s *Shape) Add(key, alias string, zero Value) *Member {
	m := &Member{shape: s, index: uint32(len(s.members)), key: []byte(key), zero: zero}
	s.members = append(s.members, m)
	if s.byName == nil {
		s.byName = map[string]*Member{}
	}
	s.byName[key] = m
	if s.byName[alias] == nil {
		s.byName[alias] = m
	}
	return m
}

// Member returns the member that name matches, or nil.
func (s *Shape) Member(name *Name) *Member {
	if m := name.lastMember.Load(); m != nil && m.shape == s {
		return m
	}
	return s.find(name)
}

func (s *Shape) find(name *Name) *Member {
	for _, spelling := range name.spellings {
		if m := s.byName[spelling]; m != nil {
			name.lastMember.Store(m)
			return m
		}
	}
	return nil
}

// Record adds an empty record of the given shape.
func (d *Doc) Record(shape *Shape) Value {
	index := slices.Index(d.shapes, shape)
	if index < 0 {
		index = len(d.shapes)
		d.shapes = append(d.shapes, shape)
	}
	return d.add(node{form: formRecord, aux: uint16(index)})
}

func (v Value) shape() *Shape { return v.doc.shapes[v.node().aux] }

// Put adds item to a record that holds nothing for member yet.
func (v Value) Put(member *Member, item Value) {
	v.link(item).key = member.index
}

// Stored returns what was put in a record for member, or Absent.
func (v Value) Stored(member *Member) Value {
	c := v.Cursor()
	if i := c.findMember(member.index); i != 0 {
		return v.doc.at(i)
	}
	return Value{}
}

// Delete removes what a record holds for member, if anything.
func (v Value) Delete(member *Member) {
	nodes, record := v.doc.nodes, v.node()
	for previous, link := uint32(0), &record.a; *link != 0; previous, link = *link, &nodes[*link].next {
		if nodes[*link].key == member.index {
			if record.b == *link {
				record.b = previous
			}
			*link = nodes[*link].next
			return
		}
	}
}
