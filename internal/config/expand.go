package config

import (
	"errors"
	"fmt"
	"regexp"
)

// variable matches $$, ${NAME}, ${NAME:-default}, or any other "${".
var variable = regexp.MustCompile(`\$\$|\$\{(?:([A-Za-z_]\w*)(:-(?:[^$}]|\$+[^{$}])*\$*)?\})?`)

// expand replaces the variables in one scalar. As in a shell, a default also
// stands in for a variable that is empty. What a variable holds is not expanded
// again, and never appears in an error.
func expand(text string, lookupEnv func(string) (string, bool)) (string, []error) {
	var faults []error
	expanded := variable.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		parts := variable.FindStringSubmatch(match)
		name, fallback := parts[1], parts[2]
		if name == "" {
			faults = append(faults, errors.New(`"${" does not begin a variable; write ${NAME} or ${NAME:-default}, or $$ for a dollar sign`))
			return ""
		}
		value, set := lookupEnv(name)
		if value == "" && fallback != "" {
			return fallback[len(":-"):]
		}
		if !set {
			faults = append(faults, fmt.Errorf("environment variable %s is not set; set it, or write ${%s:-default}", name, name))
		}
		return value
	})
	return expanded, faults
}
