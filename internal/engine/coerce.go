package engine

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// variables holds the coerced values of those that were given or have a default.
type variables map[string]value.Value

// coercer is the specification's input coercion; gqlparser's is looser. A
// literal is first turned into a value, so that one set of rules serves both it
// and a variable. Where the rules differ, validation has held the literal to
// the stricter one.
type coercer struct {
	doc       *value.Doc
	variables variables
}

var coerced value.Pool

// inputFault is what is wrong with an input, and where in it.
type inputFault struct {
	path    string
	message string
}

func faultf(format string, args ...any) (value.Value, *inputFault) {
	return value.Value{}, &inputFault{message: fmt.Sprintf(format, args...)}
}

func (f *inputFault) within(step string) *inputFault {
	return &inputFault{step + f.path, f.message}
}

func (f *inputFault) asError(code, noun string) *errmap.Error {
	field := strings.TrimPrefix(f.path, ".")
	return errmap.Invalid(code, noun+field+" "+f.message, errmap.Violation{Field: field, Message: f.message})
}

// coerceVariables takes values of any type that encodes to JSON, and is
// quickest on value.Value.
func (c *coercer) coerceVariables(op *operation, given map[string]any) (refusals []refusal) {
	if len(op.variables) == 0 {
		return nil
	}
	c.doc, c.variables = coerced.Get(), make(variables, len(op.variables))
	for i, def := range op.variables {
		v, fault := c.variable(def, given)
		if fault == nil {
			c.variables[def.name] = v
		} else if len(refusals) < maxRequestErrors {
			err := fault.within(def.name).asError(errmap.CodeBadUserInput, "variable $")
			refusals = append(refusals, refuse(err, op.def.VariableDefinitions[i].Position)...)
		}
	}
	return refusals
}

func (c *coercer) variable(def inputDef, given map[string]any) (value.Value, *inputFault) {
	raw, isGiven := given[def.name]
	v, isValue := raw.(value.Value)
	if isGiven && !isValue {
		text, err := json.Marshal(raw)
		if err == nil {
			v, err = c.doc.AddJSON(string(text))
		}
		if err != nil {
			return faultf("is not JSON")
		}
	}
	return c.input(def, v)
}

// arguments gives, for _entities, just the list of its representations.
func (c *coercer) arguments(def *fieldDef, arguments ast.ArgumentList) (value.Value, *inputFault) {
	if len(def.args) == 0 {
		return value.EmptyObject(), nil
	}
	args, fault := c.inputs(def.args, func(in inputDef) (value.Value, *inputFault) {
		argument := arguments.ForName(in.name)
		if argument == nil {
			return c.input(in, value.Value{})
		}
		v := c.literal(argument.Value)
		if argument.Value.Kind == ast.Variable && !v.IsNil() { // coerced already, to a type that fits
			return v, nil
		}
		return c.input(in, v)
	})
	if t := def.typ.named; t.keys != nil && fault == nil {
		return c.representations(t, args.Lookup(def.args[0].name)), nil
	}
	return args, fault
}

// literal gives Absent for a variable that has no value.
func (c *coercer) literal(v *ast.Value) value.Value {
	switch v.Kind {
	case ast.Variable:
		return c.variables[v.Raw]
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return c.doc.String(v.Raw)
	case ast.ListValue:
		list := c.doc.List()
		for _, child := range v.Children {
			list.Append(c.literal(child.Value))
		}
		return list
	case ast.ObjectValue:
		object := c.doc.Object()
		for _, child := range v.Children {
			if member := c.literal(child.Value); member.Kind() != value.Absent {
				object.Set(child.Name, member)
			}
		}
		return object
	default:
		scalar, _ := c.doc.AddJSON(v.Raw) // GraphQL spells numbers, booleans and null as JSON does
		return scalar
	}
}

func (c *coercer) inputs(defs []inputDef, coerce func(inputDef) (value.Value, *inputFault)) (value.Value, *inputFault) {
	object := c.doc.Object()
	for _, def := range defs {
		v, fault := coerce(def)
		if fault != nil {
			return v, fault.within("." + def.name)
		}
		if v.Kind() != value.Absent {
			object.Set(def.name, v)
		}
	}
	return object, nil
}

// input coerces a variable, an argument or an input field, which may be Absent.
func (c *coercer) input(def inputDef, v value.Value) (value.Value, *inputFault) {
	switch {
	case v.Kind() != value.Absent:
		return c.coerce(def.typ, v)
	case def.fallback != nil:
		return c.coerce(def.typ, c.literal(def.fallback))
	case def.typ.nonNull:
		return faultf("is required")
	}
	return v, nil
}

func (c *coercer) coerce(t *typeRef, v value.Value) (value.Value, *inputFault) {
	kind := v.Kind()
	switch {
	case v.IsNil() && t.nonNull:
		return faultf("must not be null")
	case v.IsNil(), t.kind == kindCustomScalar:
		return v, nil
	case t.kind == kindList:
		return c.list(t.item, v)
	case t.kind == kindInputObject && kind == value.Object:
		return c.inputObject(t.named, v)
	case t.kind == kindInt && kind == value.Number:
		if n, ok := v.Int64(); ok && math.MinInt32 <= n && n <= math.MaxInt32 {
			return c.doc.Int(n), nil
		}
		return faultf("must be a whole number that fits in 32 bits")
	case t.kind == kindFloat && kind == value.Number:
		if _, ok := v.AppendNumber(make([]byte, 0, 32)); ok {
			return v, nil
		}
		return faultf("is too large for a Float")
	case t.kind == kindID && kind == value.Number:
		if digits, ok := v.AppendInteger(nil); ok {
			return c.doc.String(string(digits)), nil
		}
		return faultf("must be a string or a whole number")
	case t.kind == kindEnum && kind == value.String:
		if name, ok := t.named.enumNames[string(v.Text())]; ok && name == string(v.Text()) {
			return v, nil
		}
		return faultf("is not a value of %s", t.named.def.Name)
	case (t.kind == kindString || t.kind == kindID) && kind == value.String, t.kind == kindBoolean && kind == value.Bool:
		return v, nil
	}
	return faultf("must be of type %s, not %s", t.named.def.Name, kind)
}

func (c *coercer) list(itemType *typeRef, v value.Value) (value.Value, *inputFault) {
	list := c.doc.List()
	if v.Kind() != value.List {
		item, fault := c.coerce(itemType, v)
		list.Append(item)
		return list, fault
	}
	index := 0
	for item := range v.Items() {
		item, fault := c.coerce(itemType, item)
		if fault != nil {
			return item, fault.within("[" + strconv.Itoa(index) + "]")
		}
		list.Append(item)
		index++
	}
	return list, nil
}

func (c *coercer) inputObject(t *namedType, v value.Value) (value.Value, *inputFault) {
	count, nulls := 0, 0
	for key, member := range v.Members() {
		if !slices.ContainsFunc(t.inputs, func(def inputDef) bool { return def.name == string(key) }) {
			return faultf("has %q, which is not a field of %s", key, t.def.Name)
		}
		if count++; member.IsNil() {
			nulls++
		}
	}
	if t.oneOf && (count != 1 || nulls != 0) {
		return faultf("must have exactly one field, which is not null, since %s is @oneOf", t.def.Name)
	}
	return c.inputs(t.inputs, func(def inputDef) (value.Value, *inputFault) { return c.input(def, v.Lookup(def.name)) })
}
