package drill

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/breakwater-graphql/breakwater/internal/operation"
)

// FuzzPaths wants each place in a response to be found again from its written path.
func FuzzPaths(f *testing.F) {
	f.Add(`{"data":{"data":[[null,{"a":1}],[]]},"b":{"c":null}}`)
	name := regexp.MustCompile(`^\w+$`)
	f.Fuzz(func(t *testing.T, text string) {
		var data any
		if len(text) > 500 || json.Unmarshal([]byte(text), &data) != nil {
			return
		}
		walkData(data, nil, func(want any, at operation.Path) bool {
			if len(at) > 0 && !name.MatchString(at[len(at)-1]) {
				return false
			}
			read := operation.ParsePath(at.String())
			got, where, ok := follow(data, read)
			if !ok || !slices.Equal(where, at) || !reflect.DeepEqual(got, want) || !read.General().Matches(at) {
				t.Fatalf("%q in %s is %v at %q", at, text, got, where)
			}
			return true
		})
	})
}
