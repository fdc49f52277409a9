//go:build interop

package interop

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func TestTemporalImportsByReflectionAndAnswers(t *testing.T) {
	_, url := startTemporal(t)
	folder := t.TempDir()
	config := filepath.Join(folder, "gateway.yaml")
	for _, args := range [][]string{{"import", url, "--name", "temporal", "--out", folder}, {"check", "-c", config}} {
		if result := harness.Run(t, args...); result.ExitCode != 0 {
			t.Fatalf("%s failed: %s", args[0], result.Stderr)
		}
	}
	if methods := strings.Count(readFile(t, filepath.Join(folder, "temporal.graphql")), "@grpc("); methods <= 100 {
		t.Errorf("imported %d methods, want over 100", methods)
	}

	gateway := harness.StartFile(t, config)
	gateway.Query(t, `mutation {
		startWorkflowExecution(namespace: "default", workflowId: "w-2", requestId: "r-1", workflowType: {name: "Moor"},
			taskQueue: {name: "unattended", kind: NORMAL}, workflowRunTimeout: "600s", memo: {fields: {note: {data: "AQI="}}}) { started }
		terminateWorkflowExecution(namespace: "default", workflowExecution: {workflowId: "w-2"})
	}`).Want(`{"startWorkflowExecution": {"started": true}, "terminateWorkflowExecution": true}`)
	gateway.Query(t, `{
		describeNamespace(namespace: "default") { namespaceInfo { state } config { workflowExecutionRetentionTtl } }
		describeWorkflowExecution(namespace: "default", execution: {workflowId: "w-2"}) {
			executionConfig { workflowRunTimeout }
			workflowExecutionInfo { type { name } status historyLength }
		}
	}`).Want(`{
		"describeNamespace": {"namespaceInfo": {"state": "REGISTERED"}, "config": {"workflowExecutionRetentionTtl": "86400s"}},
		"describeWorkflowExecution": {"executionConfig": {"workflowRunTimeout": "600s"},
			"workflowExecutionInfo": {"type": {"name": "Moor"}, "status": "TERMINATED", "historyLength": "3"}}}`)
}
