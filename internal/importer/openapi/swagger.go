package openapi

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"
)

const (
	// separatorKey carries a collectionFormat through the conversion to OpenAPI 3,
	// which loses its default, and all of it outside the query.
	separatorKey = "x-breakwater-separator"
	// formDataKey is what the conversion leaves on a formData parameter.
	formDataKey = "x-formData-name"
)

func loadSwagger(text []byte, loader *openapi3.Loader, location *url.URL) (*openapi3.T, error) {
	if !json.Valid(text) {
		var err error
		if text, err = yamlToJSON(text); err != nil {
			return nil, err
		}
	}
	var spec openapi2.T
	if err := json.Unmarshal(text, &spec); err != nil {
		return nil, err
	}
	spec.Host = "" // The user gives the host, and the conversion is strict about this one.
	keepSeparators(slices.Collect(maps.Values(spec.Parameters)))
	for _, item := range spec.Paths {
		if item == nil {
			continue
		}
		keepSeparators(item.Parameters)
		for _, operation := range item.Operations() {
			keepSeparators(operation.Parameters)
		}
	}
	return openapi2conv.ToV3WithLoader(&spec, loader, location)
}

func keepSeparators(parameters []*openapi2.Parameter) {
	separators := map[string]string{"": ",", "csv": ",", "ssv": " ", "tsv": "\t", "pipes": "|", "multi": ""}
	for _, p := range parameters {
		if p != nil && p.Type.Is("array") {
			p.Extensions = map[string]any{separatorKey: separators[p.CollectionFormat]}
		}
	}
}

func yamlToJSON(text []byte) ([]byte, error) {
	var root yaml.Node
	if err := yaml.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	retag(&root)
	var document any
	if err := root.Decode(&document); err != nil {
		return nil, err
	}
	return json.Marshal(document)
}

// retag makes strings of what YAML would read as something else, against the
// author's intent: the 200 of a response, the 2.0 of a version, and dates.
func retag(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		isVersion := node.Kind == yaml.MappingNode && !isKey && slices.Contains([]string{"swagger", "version"}, node.Content[i-1].Value)
		if child.Kind == yaml.ScalarNode && child.Tag != "!!merge" && (isKey || isVersion || child.Tag == "!!timestamp") {
			child.Tag = "!!str"
		}
		retag(child)
	}
}
