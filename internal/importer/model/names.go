package model

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

var (
	validName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	word      = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// IsName reports whether GraphQL lets a schema use name.
func IsName(name string) bool { return validName.MatchString(name) && !strings.HasPrefix(name, "__") }

// IsEnumValue reports whether GraphQL lets an enum have a value of this name.
func IsEnumValue(name string) bool {
	return IsName(name) && name != "true" && name != "false" && name != "null"
}

// Pascal makes a type's name of any text. Capitals stay as they are.
func Pascal(text string) string {
	words := word.FindAllString(text, -1)
	for i, w := range words {
		words[i] = strings.ToUpper(w[:1]) + w[1:]
	}
	name := strings.Join(words, "")
	switch {
	case name == "":
		return "Unnamed"
	case name[0] <= '9':
		return "_" + name
	}
	return name
}

// Camel makes a field's name of any text: HTTPProxy gives httpProxy.
func Camel(text string) string {
	if text == strings.ToUpper(text) {
		text = strings.ToLower(text)
	}
	if number := strings.TrimLeft(text, "+-"); number != text && number != "" && '0' <= number[0] && number[0] <= '9' {
		text = map[byte]string{'+': "plus", '-': "minus"}[text[0]] + number
	}
	name := Pascal(text)
	first, _, _ := strings.Cut(value.SnakeCase(name), "_")
	return first + name[len(first):]
}

// Scope holds the names that are in use in one place.
type Scope map[string]bool

// Claim takes name, with a number after it if it is in use.
func (s Scope) Claim(name string) string {
	free := name
	for n := 2; s[free]; n++ {
		free = name + strconv.Itoa(n)
	}
	s[free] = true
	return free
}

// claimAll takes one name from each list of wishes. Rivals for a name all move
// on to their next wishes, so that none has the plain name by accident of order.
// Where the project has the name already, qualify gives the one to fall back on.
func (s Scope) claimAll(wishes [][]string, project Scope, qualify func(string) string) []string {
	names := make([]string, len(wishes))
	for i, list := range wishes {
		if wishes[i] = slices.Compact(slices.Clone(list)); project[list[0]] {
			wishes[i] = slices.Insert(wishes[i][1:], 0, qualify(list[0]))
		}
	}
	for round, more := 0, true; more; round++ {
		rivals := map[string][]int{}
		for i, list := range wishes {
			if names[i] == "" && round < len(list) {
				rivals[list[round]] = append(rivals[list[round]], i)
			}
		}
		for name, wanting := range rivals {
			if len(wanting) == 1 && !s[name] {
				names[wanting[0]] = s.Claim(name)
			}
		}
		more = len(rivals) > 0
	}
	for i, list := range wishes {
		if names[i] == "" {
			names[i] = s.Claim(list[0])
		}
	}
	return names
}
