package protobuf

import (
	"google.golang.org/protobuf/reflect/protoreflect"
	// Their descriptors are looked up by name.
	_ "google.golang.org/protobuf/types/known/anypb"
	_ "google.golang.org/protobuf/types/known/emptypb"
	_ "google.golang.org/protobuf/types/known/fieldmaskpb"
	_ "google.golang.org/protobuf/types/known/structpb"
	_ "google.golang.org/protobuf/types/known/wrapperspb"
)

// form is how a message appears in JSON.
type form uint8

const (
	formOrdinary form = iota // an object of its fields
	formAny
	formTimestamp
	formDuration
	formFieldMask
	formWrapper
	formStruct
	formListValue
	formValue
)

// The keys of an Any.
const (
	typeKey  = "@type"
	valueKey = "value"
)

// IsWellKnown reports whether md's JSON form is something other than an object
// of its fields. That of google.protobuf.Empty is not.
func IsWellKnown(md protoreflect.MessageDescriptor) bool { return formOf(md) != formOrdinary }

func formOf(md protoreflect.MessageDescriptor) form {
	if md.FullName().Parent() != "google.protobuf" {
		return formOrdinary
	}
	switch md.Name() {
	case "Any":
		return formAny
	case "Timestamp":
		return formTimestamp
	case "Duration":
		return formDuration
	case "FieldMask":
		return formFieldMask
	case "BoolValue", "BytesValue", "DoubleValue", "FloatValue", "Int32Value", "Int64Value", "StringValue", "UInt32Value", "UInt64Value":
		return formWrapper
	case "Struct":
		return formStruct
	case "ListValue":
		return formListValue
	case "Value":
		return formValue
	}
	return formOrdinary
}
