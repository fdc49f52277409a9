package config_test

import (
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/problem"
)

func TestOverrideChangesOnlyItsOwnCopy(t *testing.T) {
	type hedge struct {
		Ratio float64 `yaml:"ratio"`
		On    bool    `yaml:"on"`
	}
	type settings struct {
		Name    string         `yaml:"name"`
		Count   int            `yaml:"count"`
		Hedge   *hedge         `yaml:"hedge"`
		Weights map[string]int `yaml:"weights" zero:"ok"`
	}
	original := func() settings {
		return settings{Count: 2, Hedge: &hedge{Ratio: 0.5}, Weights: map[string]int{"a": 1}}
	}
	var node yaml.Node
	if err := yaml.Unmarshal([]byte("{name: '${A}', count: 0, hedge: {on: true}, weights: {b: 0}}"), &node); err != nil {
		t.Fatal(err)
	}

	base := original()
	derived := base
	var problems problem.List
	config.Override(&derived, &node, "schema.graphql", &problems)

	equal(t, "derived", derived, settings{"${A}", 2, &hedge{0.5, true}, map[string]int{"a": 1, "b": 0}})
	equal(t, "base", base, original())
	wantProblem(t, "count: 0", problems, `schema.graphql:1:23: count: "0" is too small`)
}
