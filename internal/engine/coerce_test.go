package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/errmap"
)

const inputs = `
scalar JSON
enum Mood { CALM MOOD_WILD }
input Box { size: Int = 3  label: String  inner: Box }
input Must { id: ID! }
input Pick @oneOf { a: Int  b: String }
type Query {
  echo(int: Int, float: Float, string: String, id: ID, bool: Boolean, mood: Mood, json: JSON,
       ints: [Int], grid: [[Int!]], box: Box, must: Must, pick: Pick): JSON @call
  sure(int: Int! = 1): JSON @call
}`

func echoArgs(_, _, args string) (string, *errmap.Error) { return args, nil }

const refused = ""

func TestVariableCoercion(t *testing.T) {
	e := newEngine(load(t, inputs), echoArgs, roomy)
	types := map[string]string{
		"int": "Int", "float": "Float", "string": "String", "id": "ID", "bool": "Boolean", "mood": "Mood", "json": "JSON",
		"ints": "[Int]", "grid": "[[Int!]]", "box": "Box", "must": "Must", "pick": "Pick",
	}
	for _, c := range []struct{ arg, given, want string }{
		{"int", `1.0`, `1`}, {"int", `-2147483648`, `-2147483648`}, {"int", `null`, `null`},
		{"int", `2147483648`, refused}, {"int", `"12"`, refused}, {"int", `1.5`, refused}, {"int", `true`, refused},
		{"float", `1`, `1`}, {"float", `"NaN"`, refused}, {"float", `"1.5"`, refused}, {"float", `1e999`, refused},
		{"string", `"é\n"`, `"é\n"`}, {"string", `12`, refused},
		{"id", `9007199254740993`, `"9007199254740993"`}, {"id", `"a"`, `"a"`}, {"id", `1.5`, refused}, {"id", `true`, refused},
		{"bool", `false`, `false`}, {"bool", `0`, refused}, {"bool", `"true"`, refused},
		{"mood", `"CALM"`, `"CALM"`}, {"mood", `"calm"`, refused}, {"mood", `"MOOD_CALM"`, refused}, {"mood", `"WILD"`, refused},
		{"json", `{"a":[1.50,null]}`, `{"a":[1.50,null]}`},
		{"ints", `1`, `[1]`}, {"ints", `[]`, `[]`}, {"ints", `[1,null]`, `[1,null]`}, {"ints", `[[1]]`, refused},
		{"grid", `1`, `[[1]]`}, {"grid", `[1,2]`, `[[1],[2]]`}, {"grid", `[[null]]`, refused},
		{"box", `{}`, `{"size":3}`}, {"box", `{"size":null,"inner":{}}`, `{"size":null,"inner":{"size":3}}`},
		{"box", `{"sise":1}`, refused}, {"box", `[]`, refused},
		{"must", `{}`, refused}, {"must", `{"id":null}`, refused},
		{"pick", `{"a":1}`, `{"a":1}`}, {"pick", `{}`, refused}, {"pick", `{"a":null}`, refused}, {"pick", `{"a":1,"b":null}`, refused},
	} {
		got := run(t, e, "query($v: "+types[c.arg]+") { echo("+c.arg+": $v) }", `{"v":`+c.given+`}`)
		if c.want == refused && got.Data == nil && slices.Equal(codes(got), []string{"BAD_USER_INPUT"}) {
			continue
		}
		if string(got.Data) != `{"echo":{"`+c.arg+`":`+c.want+`}}` {
			t.Errorf("%s given %s: got %s %v, want %q", c.arg, c.given, got.Data, got.Errors, c.want)
		}
	}
}

func TestLiteralCoercion(t *testing.T) {
	e := newEngine(load(t, inputs), echoArgs, roomy)
	for _, c := range []struct{ query, variables, want string }{
		{`{ echo(ints: 1, id: 12345678901234567890) }`, ``, `{"id":"12345678901234567890","ints":[1]}`},
		{`{ echo(json: {a: [CALM, 1e3]}) }`, ``, `{"json":{"a":["CALM",1e3]}}`},
		{`{ echo(string: "\uD83D\uDE00 \u00e9") }`, ``, `{"string":"😀 é"}`},
		{`query($v: Int) { echo(int: $v, ints: [$v], box: {size: $v}) }`, `{}`, `{"ints":[null],"box":{"size":3}}`},
		{`query($v: Int = 9) { echo(int: $v, json: {a: $v}) }`, `{}`, `{"int":9,"json":{"a":9}}`},
		{`query($v: Int = 9) { echo(int: $v) }`, `{"v":null}`, `{"int":null}`},
		{`{ echo(float: 12345678901234567890, json: [12345678901234567890]) }`, ``, `{"float":12345678901234567890,"json":[12345678901234567890]}`},
		{`{ echo(int: 12345678901234567890) }`, ``, refused},
		{`{ echo(int: 2147483648) }`, ``, refused},
		{`{ echo(int: 1.0) }`, ``, refused},
		{`{ echo(id: 1.0) }`, ``, refused},
		{`{ echo(string: CALM) }`, ``, refused},
		{`{ echo(mood: "CALM") }`, ``, refused},
		{`{ echo(float: 1e999) }`, ``, refused},
		{`{ echo(pick: {a: 1, b: "x"}) }`, ``, refused},
		{`query($v: Int) { echo(pick: {a: $v}) }`, `{"v":1}`, refused},
	} {
		got := run(t, e, c.query, c.variables)
		if c.want == refused && got.Data == nil && slices.Contains(codes(got), "GRAPHQL_VALIDATION_FAILED") {
			continue
		}
		if string(got.Data) != `{"echo":`+c.want+`}` {
			t.Errorf("%s: got %s %v, want %q", c.query, got.Data, got.Errors, c.want)
		}
	}
}

func TestNullForARequiredArgumentCostsOnlyItsField(t *testing.T) {
	got := run(t, newEngine(load(t, inputs), echoArgs, roomy), `query($v: Int) { a: sure(int: $v) b: sure }`, `{"v":null}`)
	if string(got.Data) != `{"a":null,"b":{"int":1}}` || !slices.Equal(codes(got), []string{"a BAD_USER_INPUT"}) {
		t.Errorf("got %s %v", got.Data, got.Errors)
	}
}

func TestABadVariableIsNamedByItsPath(t *testing.T) {
	got := run(t, newEngine(load(t, inputs), echoArgs, roomy), `query($v: [[Int!]]) { echo(grid: $v) }`, `{"v":[[1],[2,"secret"]]}`)
	if message := got.Errors[0].Message; !strings.Contains(message, "$v[1][1]") || strings.Contains(message, "secret") {
		t.Errorf("the message is %q", message)
	}
}
