package errmap

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// AppendJSON appends list to dst as the "errors" array of a GraphQL response.
//
// In an outage one error stands at hundreds of positions, so entries with the
// same message and the very same Extensions map have those encoded only once.
func AppendJSON(dst []byte, list gqlerror.List) []byte {
	var recent recentEntries
	dst = append(dst, '[')
	for i, entry := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		shared := recent.encoded(entry)
		dst = append(dst, `{"message":`...)
		dst = append(dst, shared.messageJSON...)
		if len(entry.Path) > 0 {
			dst = AppendPath(append(dst, `,"path":`...), entry.Path)
		}
		dst = appendLocations(dst, entry.Locations)
		if shared.extensionsJSON != nil {
			dst = append(dst, `,"extensions":`...)
			dst = append(dst, shared.extensionsJSON...)
		}
		dst = append(dst, '}')
	}
	return append(dst, ']')
}

// sharedPart is what the copies of one error have in common.
type sharedPart struct {
	message                     string
	extensions                  uintptr // The map's identity.
	messageJSON, extensionsJSON []byte
}

// recentEntries remembers several errors, since the failed fields of a list's
// items take turns.
type recentEntries struct {
	parts [16]sharedPart
	added int
}

func (r *recentEntries) encoded(entry *gqlerror.Error) *sharedPart {
	extensions := reflect.ValueOf(entry.Extensions).Pointer()
	for i := range min(r.added, len(r.parts)) {
		if part := &r.parts[i]; part.extensions == extensions && part.message == entry.Message {
			return part
		}
	}
	part := &r.parts[r.added%len(r.parts)]
	r.added++
	*part = sharedPart{message: entry.Message, extensions: extensions, messageJSON: quote(entry.Message)}
	if len(entry.Extensions) > 0 {
		// Extensions that this package made always encode. Others that do not are
		// left out, so that the response is still JSON.
		part.extensionsJSON, _ = json.Marshal(entry.Extensions)
	}
	return part
}

// AppendPath appends a response path as a JSON array.
func AppendPath(dst []byte, path ast.Path) []byte {
	if len(path) == 0 {
		return append(dst, "[]"...)
	}
	dst = append(dst, '[')
	for _, element := range path {
		switch element := element.(type) {
		case ast.PathIndex:
			dst = strconv.AppendInt(dst, int64(element), 10)
		case ast.PathName:
			dst = appendName(dst, string(element))
		}
		dst = append(dst, ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}

func appendName(dst []byte, name string) []byte {
	for i := range len(name) {
		if c := name[i]; c < '0' || c > 'z' || c == '\\' {
			return append(dst, quote(name)...)
		}
	}
	dst = append(dst, '"')
	dst = append(dst, name...)
	return append(dst, '"')
}

func appendLocations(dst []byte, locations []gqlerror.Location) []byte {
	if len(locations) == 0 {
		return dst
	}
	dst = append(dst, `,"locations":[`...)
	for _, location := range locations {
		dst = append(dst, `{"line":`...)
		dst = strconv.AppendInt(dst, int64(location.Line), 10)
		dst = append(dst, `,"column":`...)
		dst = strconv.AppendInt(dst, int64(location.Column), 10)
		dst = append(dst, `},`...)
	}
	dst[len(dst)-1] = ']'
	return dst
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
