package protobuf

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func (s sink) wantSameJSON(got, want []byte) {
	s.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal(got, &a), json.Unmarshal(want, &b)); err != nil || !reflect.DeepEqual(a, b) {
		s.Fatalf("\n got %s\nwant %s\n%v", got, want, err)
	}
}

// checkRead reports whether the reference had a JSON form to compare with.
func (s sink) checkRead(wire []byte) bool {
	s.Helper()
	v, err := s.read("sink.Sink", wire)
	reference := s.empty()
	var wantErr error
	if !survives(func() { wantErr = proto.Unmarshal(wire, reference) }) {
		return false
	}
	if (err == nil) != (wantErr == nil) {
		s.Fatalf("reading %x gave the error %v, and the reference %v", wire, err, wantErr)
	}
	if err != nil {
		return false
	}
	got := v.AppendJSON(nil)
	if !json.Valid(got) || !utf8.Valid(got) {
		s.Fatalf("reading %x gave %q", wire, got)
	}
	var want []byte
	if !survives(func() { want, err = s.toJSON(reference) }) || err != nil {
		return false
	}
	s.wantSameJSON(got, want)
	return true
}

// survives guards the reference, which panics on a map entry whose key comes
// again with the wrong wire type.
func survives(reference func()) (ok bool) {
	defer func() { ok = recover() == nil }()
	reference()
	return true
}

// checkWrite compares in JSON, since the bytes inside an Any have no one order.
func (s sink) checkWrite(v value.Value, want proto.Message) {
	s.Helper()
	wire, err := s.codec("sink.Sink").Append(nil, v)
	if err != nil {
		s.Fatalf("write %s: %v", v, err)
	}
	got := s.empty()
	err = proto.Unmarshal(wire, got)
	gotJSON, gotErr := s.toJSON(got)
	wantJSON, wantErr := s.toJSON(want)
	if err := errors.Join(err, gotErr, wantErr); err != nil || len(got.GetUnknown()) > 0 {
		s.Fatalf("writing %s gave %x: %v", v, wire, err)
	}
	s.wantSameJSON(gotJSON, wantJSON)
}

func TestReadMatchesReference(t *testing.T) {
	s := newSink(t)
	for seed := range uint64(1000) {
		if !s.checkRead(s.marshal(s.generator(seed).message())) {
			t.Fatalf("seed %d was not compared", seed)
		}
	}
}

func TestReadMergesLikeReference(t *testing.T) {
	s, compared := newSink(t), 0
	for seed := range uint64(400) {
		g := s.generator(seed)
		var wire []byte
		for range 2 + g.IntN(10) {
			wire = append(wire, s.marshal(g.message())...)
		}
		if s.checkRead(wire) {
			compared++
		}
	}
	if compared < 300 {
		t.Errorf("only %d were compared", compared)
	}
}

func TestReadJudgesMutationsLikeReference(t *testing.T) {
	s, compared := newSink(t), 0
	for seed := range uint64(500) {
		g := s.generator(seed)
		original := append(s.marshal(g.message()), s.marshal(g.message())...)
		for range min(10, len(original)) {
			wire, at := slices.Clone(original), g.IntN(len(original))
			switch g.IntN(4) {
			case 0:
				wire = wire[:at]
			case 1:
				wire = slices.Insert(wire, at, byte(g.Uint32()))
			default:
				wire[at] ^= 1 << g.IntN(8)
			}
			if s.checkRead(wire) {
				compared++
			}
		}
	}
	if compared < 500 || compared > 4500 {
		t.Errorf("%d of 5000 were compared; want both valid and invalid ones", compared)
	}
}

func TestWriteMatchesReference(t *testing.T) {
	s := newSink(t)
	for seed := range uint64(600) {
		m := s.generator(seed).message()
		text, err := protojson.MarshalOptions{Resolver: s.types, UseProtoNames: seed%2 == 0, UseEnumNumbers: seed%3 == 0}.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		s.checkWrite(s.parse(string(text)), m)
		s.checkWrite(s.mustRead(s.marshal(m)), m)
	}
}

func FuzzRead(f *testing.F) {
	s := newSink(f)
	for seed := range uint64(40) {
		f.Add(s.marshal(s.generator(seed).message()))
	}
	f.Fuzz(func(t *testing.T, wire []byte) { s.in(t).checkRead(wire) })
}

// The writer takes more than the reference does, and is stricter about a few
// things. Whatever it writes must parse, and mean the same where both accept.
func FuzzWrite(f *testing.F) {
	s := newSink(f)
	for seed := range uint64(40) {
		text, err := s.toJSON(s.generator(seed).message())
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := s.in(t)
		v, err := value.NewDoc().AddJSON(text)
		if err != nil {
			return
		}
		wire, err := s.codec("sink.Sink").Append(nil, v)
		if err != nil {
			if _, ok := errors.AsType[*FieldError](err); !ok {
				t.Fatalf("%v is a %T", err, err)
			}
			return
		}
		if err := proto.Unmarshal(wire, s.empty()); err != nil {
			t.Fatalf("writing %s gave %x: %v", text, wire, err)
		}
		want := s.empty()
		if (protojson.UnmarshalOptions{Resolver: s.types}).Unmarshal([]byte(text), want) != nil {
			return
		}
		if _, err := s.toJSON(want); err == nil {
			s.checkWrite(v, want)
		}
	})
}
