package breakwater

import (
	"github.com/vektah/gqlparser/v2/ast"
	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/policy"
	"github.com/breakwater-graphql/breakwater/schema"
)

// fieldPolicy lays a directive's policy over its upstream's. The config's own
// decoder reads it, so the two take the same keys and give the same messages.
func fieldPolicy(b *schema.Binding, base policy.Config, problems *problem.List) policy.Config {
	if b.Policy == nil {
		return base
	}
	own, at := base, b.At("policy")
	config.Override(&own, asYAML(b.Policy), at.File, problems)
	if b.Policy.Children.ForName("bulkhead") != nil || b.Policy.Children.ForName("rate_limit") != nil {
		problems.Addf(at, "bulkhead and rate_limit apply to a whole upstream; set them under upstreams.%s.policy", b.Upstream)
	}
	return own
}

func asYAML(v *ast.Value) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: v.Raw, Line: v.Position.Line, Column: v.Position.Column}
	switch v.Kind {
	case ast.ObjectValue:
		node.Kind = yaml.MappingNode
		for _, child := range v.Children {
			key := &ast.Value{Raw: child.Name, Kind: ast.StringValue, Position: child.Position}
			node.Content = append(node.Content, asYAML(key), asYAML(child.Value))
		}
	case ast.ListValue:
		node.Kind = yaml.SequenceNode
	default:
	}
	return node
}
