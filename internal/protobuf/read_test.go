package protobuf

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func varint(number protowire.Number, n int64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(n))
}

func delimited(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func text(number protowire.Number, s string) []byte { return delimited(number, []byte(s)) }

func (s sink) number(field protoreflect.Name) protowire.Number {
	return s.descriptor("sink.Sink").Fields().ByName(field).Number()
}

func (s sink) at(v value.Value, path string) value.Value {
	s.Helper()
	parsed, err := value.ParsePath(path)
	if err != nil {
		s.Fatal(err)
	}
	return v.At(parsed)
}

func TestUnsetFields(t *testing.T) {
	s := newSink(t)
	root := s.mustRead(slices.Concat(delimited(s.number("old")), delimited(s.number("new"))))
	for path, want := range map[string]string{
		"oneInt32": `0`, "one_int64": `"0"`, "oneDouble": `0`, "oneBool": `false`, "oneString": `""`, "oneBytes": `""`,
		"status": `"ORDER_STATUS_UNSPECIFIED"`, "lines": `[]`, "labels": `{}`, "renamed": `""`, "alias": `""`, "new.implicit": `0`,
	} {
		if got := s.at(root, path).String(); got != want {
			t.Errorf("%s = %s, want %s", path, got, want)
		}
	}
	for _, path := range []string{"maybe", "child", "chosenText", "timestamp", "int32Wrapper", "old.number", "old.size", "new.explicit", "@type"} {
		if got := s.at(root, path); got.Kind() != value.Absent {
			t.Errorf("%s = %s, want it absent", path, got)
		}
	}
}

func TestEnumPrefixes(t *testing.T) {
	s := newSink(t)
	for _, c := range []struct {
		wire       []byte
		path, want string
	}{
		{nil, "status", "UNSPECIFIED"},
		{varint(s.number("status"), -2), "status", "ON_HOLD"},
		{varint(s.number("status"), 3), "status", "ORDER_STATUS_3"},
		{varint(s.number("color"), 1), "color", "COLORLESS"},
		{delimited(s.number("old"), varint(3, 5)), "old.size", "SMALL"},
		{delimited(s.number("old"), varint(3, 6)), "old.size", "LARGE"},
	} {
		if got := string(s.at(s.mustRead(c.wire), c.path).ShortName()); got != c.want {
			t.Errorf("the short name is %q, want %q", got, c.want)
		}
	}
}

// The reference refuses to give most of these a JSON form at all.
func TestOddValuesCostOnlyThemselves(t *testing.T) {
	s := newSink(t)
	packed := func(name string, payload []byte) []byte {
		return delimited(s.number("any"), text(1, "x/"+name), delimited(2, payload))
	}
	for _, c := range []struct {
		wire []byte
		want string
	}{
		{delimited(s.number("mask"), text(1, "*")), `"mask":"*"`},
		{delimited(s.number("value")), `"value":null`},
		{delimited(s.number("old"), text(2, "a\xffb")), `"old":{"text":"a` + "\uFFFD" + `b"}`},
		{delimited(s.number("labels"), text(1, "k"), varint(1, 1)), `"labels":{"k":""}`},
		{packed("other.Thing", varint(1, 1)), `"any":{"@type":"x/other.Thing","value":"CAE="}`},
		{packed("sink.Line", []byte{0xff}), `"any":{"@type":"x/sink.Line","value":"/w=="}`},
		{packed("google.rpc.ErrorInfo", text(1, "DOWN")), `"any":{"@type":"x/google.rpc.ErrorInfo","reason":"DOWN"}`},
	} {
		got := s.mustRead(append(c.wire, varint(s.number("maybe"), 1)...)).String()
		if want := "{" + c.want + `,"maybe":1}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestUnusualEncodings(t *testing.T) {
	s := newSink(t)
	ints, labels := s.number("many_int32"), s.number("labels")
	for name, wire := range map[string][]byte{
		"packed and unpacked":     slices.Concat(varint(ints, 1), delimited(ints, []byte{2, 3}), varint(s.number("maybe"), 0), varint(ints, 4)),
		"empty packed list":       delimited(ints),
		"zero after a value":      slices.Concat(varint(s.number("one_int32"), 5), varint(s.number("one_int32"), 1<<32)),
		"wrong wire type":         text(s.number("one_int32"), "x"),
		"entry without key":       delimited(labels, text(2, "v")),
		"entry in reverse":        delimited(labels, text(2, "v"), text(1, "k")),
		"entries without a value": slices.Concat(delimited(s.number("times")), delimited(s.number("children")), delimited(s.number("counts")), delimited(s.number("colors"))),
		"timestamp in two halves": slices.Concat(delimited(s.number("timestamp"), varint(1, 9)), delimited(s.number("timestamp"), varint(2, 1000))),
		"unknown group":           slices.Concat(protowire.AppendTag(nil, 999, protowire.StartGroupType), varint(3, 1), protowire.AppendTag(nil, 999, protowire.EndGroupType)),
	} {
		t.Run(name, func(t *testing.T) {
			if !s.in(t).checkRead(wire) {
				t.Error("it was not compared")
			}
		})
	}
}

func TestDepthLimit(t *testing.T) {
	s := newSink(t)
	nested := func(levels int) []byte {
		var reversed []byte
		for range levels - 1 {
			head := protowire.AppendVarint(protowire.AppendTag(nil, s.number("child"), protowire.BytesType), uint64(len(reversed)))
			slices.Reverse(head)
			reversed = append(reversed, head...)
		}
		slices.Reverse(reversed)
		return reversed
	}
	s.mustRead(nested(protowire.DefaultRecursionLimit))
	tooDeep := nested(protowire.DefaultRecursionLimit + 1)
	if _, err := s.read("sink.Sink", tooDeep); !errors.Is(err, errTooDeep) {
		t.Errorf("got %v", err)
	}
	s.checkRead(tooDeep)
}

func TestAnyCompilesItsTypeUnderConcurrentReads(t *testing.T) {
	s := newSink(t)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			v, err := s.read("google.protobuf.Any", text(1, "x/sink.Sink"))
			if got := s.at(v, "color").String(); err != nil || got != `"RED"` {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
	readers.Wait()
}

func hundredPosts() []byte {
	var wire []byte
	for i := range int64(100) {
		wire = append(wire, delimited(1, varint(1, i+1), varint(2, i/10+1), text(3, strings.Repeat("title ", 8)), text(4, strings.Repeat("body ", 39)))...)
	}
	return wire
}

func BenchmarkRead(b *testing.B) {
	codec, wire, doc := newSink(b).codec("sink.Posts"), hundredPosts(), value.NewDoc()
	b.SetBytes(int64(len(wire)))
	b.ReportAllocs()
	for b.Loop() {
		doc.Reset()
		doc.Bytes = wire
		if err := codec.Read(doc); err != nil {
			b.Fatal(err)
		}
	}
}

func TestReadFailsOnlyWhatHasNoJSONForm(t *testing.T) {
	s := newSink(t)
	tooLate, infinity := varint(1, 253402300800), protowire.AppendFixed64(protowire.AppendTag(nil, 2, protowire.Fixed64Type), 0x7ff<<52)
	for path, wire := range map[string][]byte{
		"timestamp": delimited(s.number("timestamp"), tooLate),
		"times.0":   delimited(s.number("times"), delimited(2, tooLate)),
		"any.value": delimited(s.number("any"), text(1, "x/google.protobuf.Timestamp"), delimited(2, tooLate)),
		"duration":  delimited(s.number("duration"), varint(1, 1), varint(2, -1)),
		"mask":      delimited(s.number("mask"), text(1, "userId")),
		"value":     delimited(s.number("value"), infinity),
		"struct.a":  delimited(s.number("struct"), delimited(1, text(1, "a"), delimited(2, infinity))),
	} {
		root := s.mustRead(append(wire, varint(s.number("one_int32"), 7)...))
		if v := s.at(root, path); v.Kind() != value.Null || len(v.Failures()) != 1 || root.Loss() == nil || s.at(root, "oneInt32").String() != "7" {
			t.Errorf("%s has the failures %v in %s", path, v.Failures(), root)
		}
	}
}
