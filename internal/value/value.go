package value

import "iter"

// Value is a place in a [Doc]. The zero Value is [Absent].
type Value struct {
	doc *Doc
	i   uint32
}

// Kind is a value's type, in JSON's terms.
type Kind uint8

// The kinds. Absent is what a missing member or an omitted argument gives.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "a list", "an object"}[k]
}

var kinds = [...]Kind{
	formNull: Null, formBool: Bool,
	formNumberText: Number, formInt: Number, formUint: Number, formFloat32: Number, formFloat64: Number,
	formJSONString: String, formRawString: String,
	formList: List, formObject: Object, formRecord: Object, formRef: Absent,
}

func (v Value) node() *node { return &v.doc.nodes[v.i] }

func (v Value) form() form {
	if v.doc == nil {
		return formAbsent
	}
	return v.node().form
}

// Kind returns the type of v.
func (v Value) Kind() Kind { return kinds[v.form()] }

// IsNil reports whether v is absent or null.
func (v Value) IsNil() bool { return v.form() <= formNull }

// IsScalar reports whether v is a boolean, a number or a string.
func (v Value) IsScalar() bool { f := v.form(); return f > formNull && f < formList }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.form() == formBool && v.node().a == 1 }

// Items yields the items of a list, and nothing for any other kind.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.form() != formList {
			return
		}
		for i := v.node().a; i != 0 && yield(v.doc.at(i)); {
			i = v.doc.nodes[i].next
		}
	}
}

// Members yields the members of an object, and nothing for any other kind. A
// record yields only what was put in it. The keys must not be changed.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if v.Kind() != Object {
			return
		}
		for i := v.node().a; i != 0 && yield(v.keyOf(i), v.doc.at(i)); {
			i = v.doc.nodes[i].next
		}
	}
}

func (v Value) keyOf(child uint32) []byte {
	n := &v.doc.nodes[child]
	if v.node().form == formRecord {
		return v.shape().members[n.key].key
	}
	return v.doc.Bytes[n.key : n.key+n.keyLen]
}

// Len counts the items of a list or the members of an object, by walking them.
func (v Value) Len() int {
	count := 0
	if v.Kind() >= List {
		for i := v.node().a; i != 0; i = v.doc.nodes[i].next {
			count++
		}
	}
	return count
}

// Index returns a list's item at position, counted from 0, or its [Last].
func (v Value) Index(position int) Value {
	if position == Last {
		position = v.Len() - 1
	}
	for item := range v.Items() {
		if position == 0 {
			return item
		}
		position--
	}
	return Value{}
}
