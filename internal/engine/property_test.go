package engine_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/schema"
)

const zoo = `
type Query { pet(n: Int = 1): Pet @call  pets(n: Int): [Pet] @call  sure: Owner! @call  things: [[Thing!]] @call }
type Mutation { adopt(n: Int): Pet @call  must: Owner! @call }
interface Pet { name: String  owner: Owner }
union Thing = Cat | Dog | Owner
enum Mood { CALM WILD }
type Cat implements Pet { name: String  owner: Owner @call  lives: Int!  moods: [Mood!]  toy: Thing }
type Dog implements Pet { name: String  owner: Owner  tricks(n: Int): [String]! @call  pack: [Dog!] }
type Owner { age: Int  mood: Mood!  best: Pet  all(n: Int = 2): [Pet!] @call  score: Int! @call }
`

// TestEngineAgreesWithReference runs random operations against random replies,
// among which are failures, nulls and values of the wrong type.
func TestEngineAgreesWithReference(t *testing.T) {
	s := load(t, zoo)
	var withErrors, withoutErrors, withoutData int
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		query := (&queryMaker{Rand: random, schema: s.Public}).operation()
		doc, errs := gqlparser.LoadQueryWithRules(s.Public, query, nil)
		if errs != nil {
			t.Fatalf("seed %d made an invalid query: %v\n%s", seed, errs, query)
		}
		replies := randomBackend(t, s, seed)
		e := newEngine(s, replies, roomy)
		for range 3 { // the later runs meet cached plans
			variables := map[string]any{"a": random.IntN(2) == 0, "b": random.IntN(2) == 0, "n": random.IntN(3)}
			want := reference{
				t: t, schema: s.Public, doc: doc, variables: variables, backend: replies,
				isBound: func(f *ast.FieldDefinition) bool { return s.Binding(f) != nil },
			}
			wantData, got := want.execute(), run(t, e, query, encode(variables))
			if string(got.Data) != wantData || !slices.Equal(codes(got), want.errors) {
				t.Fatalf("seed %d, variables %v\n%s\n got %s %v\nwant %s %v", seed, variables, query, got.Data, codes(got), wantData, want.errors)
			}
			switch {
			case wantData == "null":
				withoutData++
			case want.errors != nil:
				withErrors++
			default:
				withoutErrors++
			}
		}
	}
	if min(withErrors, withoutErrors, withoutData) < 50 {
		t.Errorf("the cases are one-sided: %d partial, %d whole, %d with no data", withErrors, withoutErrors, withoutData)
	}
}

// randomBackend gives the same reply to the same call, in whatever order it comes.
func randomBackend(t *testing.T, s *schema.Schema, seed uint64) backend {
	return func(field, parent, args string) (string, *errmap.Error) {
		hash := fnv.New64()
		fmt.Fprint(hash, field, encode(decode(t, parent)), encode(decode(t, args)))
		maker := replyMaker{rand.New(rand.NewPCG(seed, hash.Sum64())), s}
		if maker.IntN(8) == 0 {
			return "", errmap.New(errmap.Category(1+maker.IntN(16)), "failed")
		}
		owner, name, _ := strings.Cut(field, ".")
		return encode(maker.value(s.Public.Types[owner].Fields.ForName(name).Type, 3)), nil
	}
}

type replyMaker struct {
	*rand.Rand
	schema *schema.Schema
}

func (m replyMaker) value(t *ast.Type, depth int) any {
	def := m.schema.Public.Types[t.Name()]
	switch {
	case m.IntN(20) == 0:
		return []any{nil, nil, true, "odd", 7, []any{}, map[string]any{}}[m.IntN(7)]
	case t.Elem != nil:
		list := make([]any, m.IntN(4))
		for i := range list {
			list[i] = m.value(t.Elem, depth)
		}
		return list
	case def.Name == "Int":
		return m.IntN(1000)
	case def.Name == "String":
		return fmt.Sprint("text \"", m.IntN(1000))
	case def.Kind == ast.Enum:
		return def.EnumValues[m.IntN(len(def.EnumValues))].Name
	case depth == 0:
		return nil
	}
	members := m.schema.Members(def)
	member := members[m.IntN(len(members))]
	object := map[string]any{"__typename": member.Name}
	for _, f := range member.Fields {
		if m.schema.Binding(f) == nil {
			object[f.Name] = m.value(f.Type, depth-1)
		}
	}
	return object
}

type queryMaker struct {
	*rand.Rand
	schema    *ast.Schema
	fragments []madeFragment
	// defers puts @defer on half of the fragments.
	defers bool
}

type madeFragment struct {
	on   *ast.Definition
	text string
}

func (m *queryMaker) operation() string {
	kind, root := "query", m.schema.Query
	if m.IntN(4) == 0 {
		kind, root = "mutation", m.schema.Mutation
	}
	parts := []string{m.selectionSet(root, 4)}
	for i, fragment := range m.fragments {
		parts = append(parts, fmt.Sprintf("fragment F%d on %s %s", i, fragment.on.Name, fragment.text))
	}
	body := strings.Join(parts, "\n")
	var used []string
	for _, variable := range []string{"$a: Boolean!", "$b: Boolean!", "$n: Int"} {
		if strings.Contains(body, variable[:2]) {
			used = append(used, variable)
		}
	}
	if used != nil {
		kind += "(" + strings.Join(used, ", ") + ")"
	}
	return kind + " " + body
}

func (m *queryMaker) selectionSet(def *ast.Definition, depth int) string {
	selections := make([]string, 1+m.IntN(4))
	for i := range selections {
		selections[i] = m.selection(def, depth)
	}
	return "{ " + strings.Join(selections, " ") + " }"
}

func (m *queryMaker) selection(def *ast.Definition, depth int) string {
	condition := ""
	if m.IntN(5) == 0 {
		condition = []string{" @skip(if: $a)", " @include(if: $b)", " @skip(if: true)", " @include(if: $a) @skip(if: $b)"}[m.IntN(4)]
	}
	if depth > 0 && (m.IntN(4) == 0 || def.Kind == ast.Union) {
		overlapping := slices.Concat([]*ast.Definition{def}, m.schema.GetPossibleTypes(def), m.schema.GetImplements(def))
		on := overlapping[m.IntN(len(overlapping))]
		if m.defers && m.IntN(2) == 0 {
			condition += []string{" @defer", " @defer", " @defer(if: $a)"}[m.IntN(3)]
		}
		if m.IntN(2) == 0 {
			return "... on " + on.Name + condition + " " + m.selectionSet(on, depth-1)
		}
		index := slices.IndexFunc(m.fragments, func(f madeFragment) bool { return f.on == on })
		if index < 0 || m.IntN(2) == 0 {
			text := m.selectionSet(on, depth-1)
			index, m.fragments = len(m.fragments), append(m.fragments, madeFragment{on, text})
		}
		return fmt.Sprintf("...F%d%s", index, condition)
	}

	fields := slices.DeleteFunc(slices.Clone(def.Fields), func(f *ast.FieldDefinition) bool {
		return strings.HasPrefix(f.Name, "__") || depth <= 0 && m.schema.Types[f.Type.Name()].IsCompositeType()
	})
	if len(fields) == 0 || m.IntN(10) == 0 {
		return "__typename" + condition
	}
	// An alias always has the same arguments, so that any two fields can merge.
	f, variant := fields[m.IntN(len(fields))], m.IntN(3)
	text := []string{"", f.Name + "1: ", f.Name + "2: "}[variant] + f.Name
	if len(f.Arguments) > 0 {
		text += []string{"", "(n: 5)", "(n: $n)"}[variant]
	}
	if text += condition; m.schema.Types[f.Type.Name()].IsCompositeType() {
		text += " " + m.selectionSet(m.schema.Types[f.Type.Name()], depth-1)
	}
	return text
}
