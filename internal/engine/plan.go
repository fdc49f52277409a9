package engine

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// plan is an operation with its fragments and conditions worked out. It is
// immutable. Selections that recur are shared, so it is not a tree.
type plan struct {
	root *selection
	// variableArgs lists the fields whose arguments, or whose being allowed at
	// all, differ between requests.
	variableArgs []*field
	// fields counts the fields in memory, and bytes is about what they take.
	fields, bytes int
}

// selection is what is asked of one object type at one place.
type selection struct {
	fields []*field
	// fetching are the fields that make a call, or have one beneath them.
	fetching []*field
	// announces lists the deferred fragments that begin here, and deferred the
	// fields that come later.
	announces []*deferUsage
	deferred  []deferredGroup
	// fetches says that there is a call here or beneath, now or later.
	fetches bool
	// via, if not nil, is the field whose value is written in the object's place.
	via *field
	// size and depth are those of the selection written out as a tree.
	size, depth int
}

type field struct {
	// key is the response key as JSON, with its colon.
	key []byte
	// def is nil for __typename, whose value is part of key.
	def       *fieldDef
	pathName  ast.PathElement
	locations []gqlerror.Location

	// args holds constant arguments. Otherwise argsIndex is the field's place
	// in plan.variableArgs, and arguments is what is left to coerce.
	args      value.Value
	argsIndex int
	arguments ast.ArgumentList

	// from is where a plain field lies in its parent, and joins are what a bound
	// one needs fetched with its parent.
	from  value.Path
	joins []join
	// isAsked says that a GraphQL upstream is asked for the field, and isRemote that
	// its value comes from one.
	isAsked, isRemote bool

	// children has a selection for each member of a composite type.
	children []*selection
	// fetchIndex is the field's place in selection.fetching, or -1.
	fetchIndex   int
	fetchesBelow bool
}

// planWorkFactor, times the plan size limit, is how many selections the planner
// may look at. An abstract type has each looked at once for each member.
const planWorkFactor = 10

// bytesPerWork of constant arguments count as one selection.
const bytesPerWork = 32

type planner struct {
	op           *operation
	limits       Limits
	variables    variables
	constants    coercer
	plan         plan
	known        map[selectionKey]*selection
	incremental  bool
	usages, work int
	refusals     []refusal
}

// selectionKey is a type, and the fields whose sub-selections are merged on it.
type selectionKey struct {
	object *namedType
	nodes  string
	origin origin
}

// newPlan reads only those variables that are conditions.
func newPlan(op *operation, vars variables, incremental bool, limits Limits) (*plan, []refusal) {
	p := &planner{op: op, incremental: incremental, limits: limits, variables: vars, constants: coercer{doc: value.NewDoc()}, known: map[selectionKey]*selection{}}
	p.plan.root = p.selection(op.root, []node{{Field: &ast.Field{SelectionSet: op.def.SelectionSet}}}, nil, 1, origin{})
	if root := p.plan.root; op.def.Operation == ast.Subscription && (len(root.fields) != 1 || len(root.fetching) != 1) {
		p.fail(errmap.Invalid(errmap.CodeValidationFailed, "a subscription must select exactly one field"), op.def.Position)
	}
	if fewestCalls(op, p.plan.root) > limits.Calls {
		p.fail(Exceeded("calls", limits.Calls, TooManyCalls))
	}
	if p.refusals != nil {
		return nil, p.refusals
	}
	p.plan.bytes += p.constants.doc.Size()
	return new(p.plan), nil
}

// fewestCalls counts the root's calls. Those of a query's aliases may be shared.
func fewestCalls(op *operation, root *selection) int {
	if op.def.Operation == ast.Mutation {
		return len(root.fetching)
	}
	distinct := map[*fieldDef]bool{}
	for _, f := range root.fetching {
		distinct[f.def] = true
	}
	return len(distinct)
}

func (p *planner) fail(err *errmap.Error, at ...*ast.Position) {
	if p.refusals == nil {
		p.refusals = refuse(err, at...)
	}
}

// selection plans what is asked beneath parents, which come with the fragments
// in current.
func (p *planner) selection(object *namedType, parents []node, current []*deferUsage, level int, from origin) *selection {
	c := collector{
		planner: p, object: object, indexOf: map[string]int{}, spread: map[string]bool{},
		mayDefer: p.incremental && (level > 1 || p.op.def.Operation == ast.Query),
	}
	for _, parent := range parents {
		c.collect(parent.SelectionSet, parent.usage)
	}
	s := &selection{announces: c.usages}
	for _, nodes := range c.groups {
		if level > p.limits.Depth || p.refusals != nil {
			s.depth = 1
			break
		}
		usages := usagesOf(nodes)
		f := p.field(object, nodes, usages, level, from)
		size, depth := f.measure()
		s.size, s.depth = s.size+size+1, max(s.depth, depth+1)
		if slices.Equal(usages, current) {
			s.add(f)
		} else {
			p.spend(len(s.deferred))
			s.deferredWith(usages).add(f)
		}
		s.fetches = s.fetches || f.fetchIndex >= 0
	}
	switch {
	case level-1+s.depth > p.limits.Depth:
		p.fail(Exceeded("depth", p.limits.Depth, "fields are nested too deeply"))
	case s.size > p.limits.PlanSize || p.plan.fields > p.limits.PlanSize:
		p.failTooLarge()
	}
	return s
}

// measure returns the size and the depth of what is beneath a field.
func (f *field) measure() (size, depth int) {
	for _, child := range f.children {
		size, depth = max(size, child.size), max(depth, child.depth)
	}
	return size, depth
}

// allFields yields the deferred ones too.
func (s *selection) allFields(yield func(*field) bool) {
	for _, f := range s.fields {
		if !yield(f) {
			return
		}
	}
	for _, group := range s.deferred {
		for _, f := range group.selection.fields {
			if !yield(f) {
				return
			}
		}
	}
}

func (s *selection) add(f *field) {
	if f.fetchesBelow || f.def != nil && f.def.binding != nil {
		f.fetchIndex = len(s.fetching)
		s.fetching = append(s.fetching, f)
	}
	s.fields = append(s.fields, f)
}

func (s *selection) deferredWith(usages []*deferUsage) *selection {
	for _, group := range s.deferred {
		if slices.Equal(group.usages, usages) {
			return group.selection
		}
	}
	s.deferred = append(s.deferred, deferredGroup{usages, &selection{}})
	return s.deferred[len(s.deferred)-1].selection
}

func (p *planner) failTooLarge() {
	p.fail(Exceeded("plan_size", p.limits.PlanSize, "the operation has too many fields once its fragments are spread out"))
}

// field plans the nodes that share one response key.
func (p *planner) field(object *namedType, nodes []node, usages []*deferUsage, level int, from origin) *field {
	p.plan.fields++
	first := nodes[0]
	p.plan.bytes += bytesPerField + len(first.Alias) + 8*len(nodes)
	f := &field{key: []byte(`"` + first.Alias + `":`), pathName: ast.PathName(first.Alias), argsIndex: -1, fetchIndex: -1}
	if first.Name == "__typename" {
		f.key = value.AppendQuoted(f.key, []byte(object.def.Name))
		return f
	}
	f.def = object.fields[first.Name]
	for _, n := range nodes[:min(len(nodes), maxLocations)] {
		f.locations = append(f.locations, location(n.Position))
	}
	if strings.HasPrefix(first.Name, "__") && p.limits.NoIntrospection {
		p.fail(errmap.Invalid(errmap.CodeValidationFailed, "introspection is turned off"), first.Position)
	}
	p.arguments(f, first.Field)
	p.children(f, nodes, usages, level, from.place(f, object, first.Alias))
	return f
}

// children plans what is asked of each type that a field's value can have.
func (p *planner) children(f *field, nodes []node, usages []*deferUsage, level int, from origin) {
	identity := make([]byte, 0, 4*len(nodes))
	for _, n := range nodes {
		if identity = binary.LittleEndian.AppendUint32(identity, uint32(n.Position.Start)); n.usage != nil {
			identity = binary.LittleEndian.AppendUint32(identity, ^uint32(n.usage.number))
		}
	}
	t := f.def.typ.named
	for i, member := range t.members {
		key := selectionKey{member, string(identity), from}
		child := p.known[key]
		if t.keys != nil {
			child = p.entity(t.keys[i], member, nodes, usages, level)
		} else if child == nil {
			child = p.selection(member, nodes, usages, level+1, from)
			p.known[key] = child
		}
		f.children, f.fetchesBelow = append(f.children, child), f.fetchesBelow || child.fetches
	}
	p.plan.bytes += 8*len(f.children) + bytesPerJoin*len(f.joins)
	p.spend(len(f.children))
}

// maxLocations keeps a field that a hundred fragments ask for from bloating
// each of its errors.
const maxLocations = 8

func (p *planner) spend(work int) {
	if p.work += work; p.work > planWorkFactor*p.limits.PlanSize {
		p.failTooLarge()
	}
}

func (p *planner) arguments(f *field, written *ast.Field) {
	for _, argument := range written.Arguments {
		p.spend(countValues(argument.Value))
	}
	if f.def.access != nil || slices.ContainsFunc(written.Arguments, func(a *ast.Argument) bool { return hasVariable(a.Value) }) {
		f.arguments, f.argsIndex = written.Arguments, len(p.plan.variableArgs)
		p.plan.variableArgs = append(p.plan.variableArgs, f)
		return
	}
	before := p.constants.doc.Size()
	defer func() { p.spend((p.constants.doc.Size() - before) / bytesPerWork) }()
	var fault *inputFault
	if f.args, fault = p.constants.arguments(f.def, written.Arguments); fault != nil {
		p.fail(fault.asError(errmap.CodeValidationFailed, "argument "), written.Position)
	}
}

func hasVariable(v *ast.Value) bool {
	return v.Kind == ast.Variable || slices.ContainsFunc(v.Children, func(c *ast.ChildValue) bool { return hasVariable(c.Value) })
}
