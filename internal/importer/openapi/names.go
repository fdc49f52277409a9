package openapi

import (
	"github.com/breakwater-graphql/breakwater/internal/importer/model"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// requestNames spells the keys of requests, which the gateway sends as they are
// in the schema or else all in snake_case.
type requestNames struct {
	snakeCase bool
	// gains and losses say whether snake_case would give some key a better name,
	// and whether it would garble one.
	gains, losses bool
}

// field returns the name that is sent as key, or "" if none is.
func (n *requestNames) field(key string) string {
	if !model.IsName(key) {
		return ""
	}
	camel := model.Camel(key)
	isSnake, isRestored := value.SnakeCase(key) == key, value.SnakeCase(camel) == key
	n.gains, n.losses = n.gains || isRestored && camel != key, n.losses || !isSnake
	switch {
	case n.snakeCase && isRestored:
		return camel
	case n.snakeCase && !isSnake:
		return ""
	}
	return key
}

// key returns what a name in the schema is sent as.
func (n *requestNames) key(field string) string {
	if n.snakeCase {
		return value.SnakeCase(field)
	}
	return field
}
