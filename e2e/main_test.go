// Package e2e_test checks the built gateway from outside, against real servers
// on loopback. Each file is a scenario.
package e2e_test

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
