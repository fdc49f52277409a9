package errmap

import (
	"encoding/json"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/anypb"
)

// jsonStatusReport reads a google.rpc.Status as grpc-gateway writes it, or in
// the envelope of Google's APIs, where "code" is the HTTP status and "status"
// names the category.
func jsonStatusReport(status int, members object) (*report, bool) {
	category, ok := bareStatusCategory(members)
	// With no details to show what the body is, its code may refine the HTTP
	// status but not shift the blame: a write's safety rests on that.
	if _, hasDetails := members["details"]; ok && !hasDetails && category.HTTPStatus()/100 != status/100 {
		ok = false
	}
	if !ok {
		members = asObject(members["error"])
		_, hasCode := members.number("code")
		if category, ok = ParseCategory(members.text("status")); !ok || !hasCode {
			return nil, false
		}
	}
	return statusReport(category, members.text("message"), statusDetails(members["details"])), true
}

// bareStatusCategory is strict, because many APIs have a small numeric "code"
// of their own, which must not overrule the HTTP status.
func bareStatusCategory(members object) (Category, bool) {
	for name, value := range members {
		_, isText := value.(string)
		_, isList := value.([]any)
		switch {
		case name == "code", name == "details" && isList, name == "message" && isText:
		case name == "error" && value == members.text("message"): // grpc-gateway v1 repeats the message.
		default:
			return 0, false
		}
	}
	code, _ := members.number("code")
	category := categoryOf(int32(code))
	return category, float64(category) == code
}

// statusDetails decodes each detail whose type is known.
func statusDetails(list any) []any {
	entries, _ := list.([]any)
	var details []any
	for _, entry := range entries {
		var packed anypb.Any
		encoded, err := json.Marshal(entry)
		if err != nil || (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(encoded, &packed) != nil {
			continue
		}
		if detail, err := packed.UnmarshalNew(); err == nil {
			details = append(details, detail)
		}
	}
	return details
}
