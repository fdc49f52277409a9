package breakwater

import "github.com/breakwater-graphql/breakwater/schema"

// ReadSchema compiles the schema that the config at path names. It contacts no
// upstream, and so leaves it to [Check] to hold the bindings against them.
func ReadSchema(path string, options Options) (*schema.Schema, error) {
	f, problems := readFiles(path, options.withDefaults())
	if problems != nil {
		return nil, problems
	}
	return f.schema, nil
}
