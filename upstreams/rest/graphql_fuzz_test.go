package rest

import (
	"net/http"
	"testing"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/value"
)

// FuzzReadGraphQL wants no error of a response to be lost, and no data to be changed.
func FuzzReadGraphQL(f *testing.F) {
	f.Add(`{"a":[{"b":null},null],"c":1}`, `["a",1,"b"]`, "NOT_FOUND")
	f.Add(`null`, `["a"]`, "GRAPHQL_VALIDATION_FAILED")
	f.Add(`{"a":[1]}`, `["a",-1,{}]`, "")
	f.Add(`{}`, `null`, "")
	client := &Client{options: Options{Errors: errmap.Upstream{Name: "crew"}}}
	f.Fuzz(func(t *testing.T, dataText, pathText, code string) {
		doc := value.NewDoc()
		data, errData := doc.AddJSON(dataText)
		path, errPath := doc.AddJSON(pathText)
		if errData != nil || errPath != nil || len(dataText)+len(pathText) > 500 {
			return
		}
		reply := value.NewDoc()
		reply.Bytes = []byte(`{"data":` + data.String() + `,"errors":[{"message":"m","path":` + path.String() + `,"extensions":{"code":` + doc.String(code).String() + "}}]}")
		body := string(reply.Bytes)
		err := client.readGraphQL(&exchange{status: http.StatusOK, format: &ErrorFormat{}, body: reply.Bytes}, reply)
		if err == nil && !reply.HasFailures() {
			t.Fatalf("the error of %s was lost", body)
		}
		if data.Kind() == value.Object && data.Len() > 0 && reply.Root.String() != data.String() {
			t.Fatalf("the data of %s became %s", body, reply.Root)
		}
	})
}
