package engine

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// enoughErrors unwinds the validator, which has no other way to stop early and
// can spend seconds on a small document's faults.
type enoughErrors struct{}

func (e *Engine) validate(doc *ast.QueryDocument) (refusals []refusal) {
	defer func() {
		if r := recover(); r != nil && r != (enoughErrors{}) {
			panic(r)
		}
	}()
	record := func(options ...core.ErrorOption) {
		var found gqlerror.Error
		for _, option := range options {
			option(&found)
		}
		if longID.MatchString(found.Message) {
			return
		}
		if e.limits.NoIntrospection {
			found.Message, _, _ = strings.Cut(found.Message, " Did you mean")
		}
		refusals = append(refusals, refusal{errmap.Invalid(errmap.CodeValidationFailed, found.Message), found.Locations})
		if len(refusals) == maxRequestErrors {
			panic(enoughErrors{})
		}
	}
	recording := rules.NewRules(core.Rule{Name: "WidenIntegers", RuleFunc: widenIntegers})
	for name, rule := range rules.NewDefaultRules().GetInner() {
		recording.AddRule(name, func(events *core.Events, _ core.AddErrFunc) { rule(events, record) })
	}
	_ = validator.ValidateWithRules(e.schema.Public, doc, recording) // record has had every error
	return refusals
}

// The validator refuses an integer of more than 64 bits for every type. As a
// float it passes for Float and custom scalars, which leaves only the refusal
// for ID to be dropped.
var longID = regexp.MustCompile(`^ID cannot represent a non-string and non-integer value: -?\d+$`)

func widenIntegers(events *core.Events, _ core.AddErrFunc) {
	events.OnValue(func(_ *core.Walker, v *ast.Value) {
		if v.Kind == ast.IntValue {
			if _, err := strconv.ParseInt(v.Raw, 10, 64); err != nil {
				v.Kind = ast.FloatValue
			}
		}
	})
}
