package config

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/value"
	"github.com/breakwater-graphql/breakwater/upstreams/rest"
)

// Errors says how to read an upstream's errors, and how much of them clients see.
type Errors struct {
	Messages errmap.Messages `yaml:"messages" choices:"safe trust hide"`
	Metadata []string        `yaml:"metadata"`

	// These are paths into the body of an error in a service's own format.
	Code       string     `yaml:"code"`
	Message    string     `yaml:"message"`
	Violations Violations `yaml:"violations"`
	Rules      []Rule     `yaml:"rules"`

	// Format is the four keys above, checked.
	Format rest.ErrorFormat
}

// Violations says where an error lists the inputs at fault.
type Violations struct {
	Select  string `yaml:"select"`
	Field   string `yaml:"field"`
	Message string `yaml:"message"`
}

// Rule gives a category to the replies that meet all its conditions.
type Rule struct {
	Status   []int             `yaml:"status"`
	Header   map[string]string `yaml:"header"`
	Body     map[string]string `yaml:"body"`
	Category string            `yaml:"category"`
	RetryAt  string            `yaml:"retry_at"`
}

func (c checker) checkErrors(path keyPath, u *Upstream) {
	e := &u.Errors
	e.Format = rest.ErrorFormat{
		Code:             c.valuePath(path.child("code"), e.Code),
		Message:          c.valuePath(path.child("message"), e.Message),
		Violations:       c.valuePath(path.child("violations", "select"), e.Violations.Select),
		ViolationField:   c.valuePath(path.child("violations", "field"), e.Violations.Field),
		ViolationMessage: c.valuePath(path.child("violations", "message"), e.Violations.Message),
	}
	if v := e.Violations; v != (Violations{}) && (v.Field == "" || v.Message == "") {
		c.fault(path.child("violations"), "needs field and message; write it like {select: detail, field: loc, message: msg}")
	}
	for i, rule := range e.Rules {
		e.Format.Rules = append(e.Format.Rules, c.checkRule(path.child("rules", strconv.Itoa(i)), rule))
	}
}

func (c checker) checkRule(path keyPath, rule Rule) rest.ErrorRule {
	checked := rest.ErrorRule{Statuses: rule.Status, Headers: rule.Header, RetryAt: rule.RetryAt}
	var known bool
	if checked.Category, known = errmap.ParseCategory(rule.Category); !known {
		c.fault(path.child("category"), "%q is not a category; %s", rule.Category, problem.Suggest(rule.Category, errmap.CategoryNames()))
	}
	if len(rule.Status)+len(rule.Header)+len(rule.Body) == 0 {
		c.fault(path, "would match every reply; give it a status, a header or a body")
	}
	if slices.ContainsFunc(rule.Status, func(status int) bool { return status < http.StatusOK || status > 599 }) {
		c.fault(path.child("status"), "takes HTTP statuses, from 200 to 599")
	}
	for _, key := range slices.Sorted(maps.Keys(rule.Body)) {
		checked.Body = append(checked.Body, rest.BodyCondition{Path: c.valuePath(path.child("body", key), key), Equals: rule.Body[key]})
	}
	return checked
}

func (c checker) valuePath(path keyPath, text string) value.Path {
	parsed, err := value.ParsePath(text)
	if err != nil {
		c.fault(path, "%v", err)
	} else if strings.HasPrefix(text, "$") {
		c.fault(path, "is a path into the reply's body, not a reference; write it like error.code")
	}
	return parsed
}
