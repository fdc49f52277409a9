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

func loadSwagger(root *yaml.Node, loader *openapi3.Loader, location *url.URL) (*openapi3.T, error) {
	text, err := toJSON(root)
	if err != nil {
		return nil, err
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

func toJSON(root *yaml.Node) ([]byte, error) {
	retag(root)
	var document any
	if err := root.Decode(&document); err != nil {
		return nil, err
	}
	return json.Marshal(document)
}

// retag makes strings of dates, and of keys such as the 200 of a response.
func retag(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if child.Kind == yaml.ScalarNode && child.Tag != "!!merge" && (isKey || child.Tag == "!!timestamp") {
			child.Tag = "!!str"
		}
		retag(child)
	}
}
