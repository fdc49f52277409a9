package errmap_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strconv"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// FuzzReaders wants any reply to give a bounded error with all its facts.
func FuzzReaders(f *testing.F) {
	f.Add(uint8(22), "application/problem+json", "NaN", `{"code":"A","detail":"a","retryable":true,"errors":{"$.a":["b"]},"violations":[{"pointer":"/0"}]}`)
	f.Add(uint8(103), "application/json", "1e99", `{"error":{"code":503,"status":"UNAVAILABLE","message":"a","details":[{"@type":"x/google.rpc.ErrorInfo","reason":"R"}]}}`)
	f.Add(uint8(29), "text/plain", "Sun, 06 Nov 9994 08:49:37 GMT", "caf\xe9")
	f.Add(uint8(0), "", "-1", `{"message":"a","extensions":{"code":"B","category":"NOT_FOUND","retryable":true,"retryAfter":2,"traceId":"0123456789abcdef0123456789abcdef"}}`)
	f.Fuzz(func(t *testing.T, above400 uint8, contentType, retryAfter, body string) {
		u, status := errmap.Upstream{Name: "shop"}, 400+int(above400)%200
		header := http.Header{"Content-Type": {contentType}, "Retry-After": {retryAfter}}
		for _, e := range []*errmap.Error{
			u.FromHTTP(status, header, []byte(body)),
			u.FromGraphQL(status, header, []byte(body), errmap.Reading{}),
			u.FromGraphQL(http.StatusOK, header, []byte(body), errmap.Reading{}),
		} {
			_, isCategory := errmap.ParseCategory(e.Category.String())
			_, err := json.Marshal(e.Extensions(errmap.Context{}))
			if err != nil || !isCategory || e.Code == "" || len(e.Code) > 256 || e.Message == "" || len(e.Message) > 512 ||
				!utf8.ValidString(e.Code) || !utf8.ValidString(e.Message) || len(e.Violations) > 50 || e.RetryAfter < 0 {
				t.Fatalf("got %+v, %v", *e, err)
			}
			if write := e.ForWrite(); write.Retryable && write.OutcomeUnknown {
				t.Fatalf("a write that may have happened is retryable: %+v", *write)
			}
		}
	})
}

// FuzzRetryAfter wants seconds and a date to mean the same delay.
func FuzzRetryAfter(f *testing.F) {
	f.Add(uint16(0))
	f.Add(uint16(120))
	f.Fuzz(func(t *testing.T, seconds uint16) {
		u, now := errmap.Upstream{Name: "shop"}, time.Unix(1e9, 0).UTC()
		delay := func(text string) time.Duration {
			return u.FromHTTP(http.StatusServiceUnavailable, http.Header{"Retry-After": {text}, "Date": {now.Format(http.TimeFormat)}}, nil).RetryAfter
		}
		want := time.Duration(seconds) * time.Second
		if a, b := delay(strconv.Itoa(int(seconds))), delay(now.Add(want).Format(http.TimeFormat)); a != b || a > want || want <= time.Minute && a != want {
			t.Fatalf("%v came out as %v and %v", want, a, b)
		}
	})
}

// FuzzAppendJSON holds the encoder to encoding/json.
func FuzzAppendJSON(f *testing.F) {
	f.Add("a \"b\"\xff", "c<\\", "d", uint8(20))
	f.Fuzz(func(t *testing.T, message, name, code string, count uint8) {
		list, shared := gqlerror.List{}, map[string]any{"code": code}
		for i := range int(count) {
			entry := &gqlerror.Error{Message: message + strconv.Itoa(i%17), Extensions: []map[string]any{shared, {name: i}, nil}[i%3]}
			if i%2 == 0 {
				entry.Path, entry.Locations = ast.Path{ast.PathName(name), ast.PathIndex(i)}, []gqlerror.Location{{Line: i + 1, Column: 1}}
			}
			list = append(list, entry)
		}
		var got, want any
		reference, _ := json.Marshal(list) // Strings and numbers always encode.
		encoded := errmap.AppendJSON(nil, list)
		if json.Unmarshal(encoded, &got) != nil || json.Unmarshal(reference, &want) != nil || !utf8.Valid(encoded) || !reflect.DeepEqual(got, want) {
			t.Fatalf("\n got %s\nwant %s", encoded, reference)
		}
	})
}
