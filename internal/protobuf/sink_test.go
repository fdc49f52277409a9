package protobuf

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/protoutil"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

// sink is the messages of testdata, for this package and for the reference
// implementation.
type sink struct {
	testing.TB
	files  *protoregistry.Files
	types  *dynamicpb.Types
	codecs *Codecs
}

func newSink(tb testing.TB) sink {
	tb.Helper()
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: []string{"testdata"}})}
	compiled, err := compiler.Compile(tb.Context(), "proto3.proto")
	if err != nil {
		tb.Fatal(err)
	}
	set := &descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{protoutil.ProtoFromFileDescriptor(compiled[0])}}
	for i := range compiled[0].Imports().Len() {
		set.File = append(set.File, protoutil.ProtoFromFileDescriptor(compiled[0].Imports().Get(i).FileDescriptor))
	}
	files, err := protodesc.NewFiles(set)
	if err != nil {
		tb.Fatal(err)
	}
	return sink{tb, files, dynamicpb.NewTypes(files), NewCodecs(files)}
}

func (s sink) in(tb testing.TB) sink {
	s.TB = tb
	return s
}

func (s sink) descriptor(name protoreflect.FullName) protoreflect.MessageDescriptor {
	return findMessage(s.files, name)
}

func (s sink) codec(name protoreflect.FullName) *Message { return s.codecs.Message(s.descriptor(name)) }

func (s sink) empty() *dynamicpb.Message { return dynamicpb.NewMessage(s.descriptor("sink.Sink")) }

func (s sink) marshal(m proto.Message) []byte {
	s.Helper()
	wire, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		s.Fatal(err)
	}
	return wire
}

func (s sink) toJSON(m proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{Resolver: s.types}.Marshal(m)
}

func (s sink) read(name protoreflect.FullName, wire []byte) (value.Value, error) {
	doc := value.NewDoc()
	doc.Bytes = append(doc.Bytes, wire...)
	err := s.codec(name).Read(doc)
	return doc.Root, err
}

func (s sink) mustRead(wire []byte) value.Value {
	s.Helper()
	v, err := s.read("sink.Sink", wire)
	if err != nil {
		s.Fatalf("read %x: %v", wire, err)
	}
	return v
}

func (s sink) parse(text string) value.Value {
	s.Helper()
	v, err := value.NewDoc().AddJSON(text)
	if err != nil {
		s.Fatalf("%s: %v", text, err)
	}
	return v
}

// generator makes random messages that all have a JSON form.
type generator struct {
	sink
	*rand.Rand
}

func (s sink) generator(seed uint64) generator { return generator{s, rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) message() *dynamicpb.Message {
	m := g.empty()
	g.fill(m, 3)
	return m
}

func (g generator) fill(m protoreflect.Message, depth int) {
	fields := m.Descriptor().Fields()
	switch formOf(m.Descriptor()) {
	case formTimestamp, formDuration:
		seconds, nanos := pick(g, 0, g.Int64N(253402300800)), pick(g, 0, 5e6, 12e3, g.Int32N(1e9))
		if formOf(m.Descriptor()) == formDuration && g.IntN(2) == 0 {
			seconds, nanos = -seconds, -nanos
		}
		m.Set(fields.Get(0), protoreflect.ValueOfInt64(seconds))
		m.Set(fields.Get(1), protoreflect.ValueOfInt32(nanos))
	case formFieldMask:
		for range g.IntN(3) {
			m.Mutable(fields.Get(0)).List().Append(protoreflect.ValueOfString(pick(g, "a", "user_id", "home.line1")))
		}
	case formAny:
		name := pick[protoreflect.FullName](g, "sink.Line", "sink.Old", "google.protobuf.Duration", "google.protobuf.Struct", "google.protobuf.Any", "google.protobuf.Int64Value")
		inner := dynamicpb.NewMessage(g.descriptor(name))
		g.fill(inner, depth-1)
		m.Set(fields.Get(0), protoreflect.ValueOfString("type.googleapis.com/"+string(name)))
		m.Set(fields.Get(1), protoreflect.ValueOfBytes(g.marshal(inner)))
	case formValue:
		if fd := fields.Get(g.IntN(fields.Len())); fd.Kind() == protoreflect.DoubleKind {
			m.Set(fd, protoreflect.ValueOfFloat64(g.NormFloat64()))
		} else {
			g.set(m, fd, depth)
		}
	default:
		for range g.IntN(max(1, 4*depth)) {
			if fields.Len() > 0 {
				g.set(m, fields.Get(g.IntN(fields.Len())), depth)
			}
		}
	}
}

func (g generator) set(m protoreflect.Message, fd protoreflect.FieldDescriptor, depth int) {
	switch {
	case fd.IsMap():
		entries := m.Mutable(fd).Map()
		for range g.IntN(4) {
			entries.Set(g.value(fd.MapKey(), protoreflect.Value{}, 0).MapKey(), g.value(fd.MapValue(), entries.NewValue(), depth))
		}
	case fd.IsList():
		list := m.Mutable(fd).List()
		for range g.IntN(4) {
			list.Append(g.value(fd, list.NewElement(), depth))
		}
	default:
		m.Set(fd, g.value(fd, m.NewField(fd), depth))
	}
}

func (g generator) value(fd protoreflect.FieldDescriptor, fresh protoreflect.Value, depth int) protoreflect.Value {
	bits := pick(g, 0, 1, math.MaxUint64, 1<<63, 1<<31, g.Uint64(), g.Uint64()>>g.IntN(64))
	float := pick(g, 0, math.Copysign(0, -1), 0.1, 1e21, 1e-7, math.NaN(), math.Inf(1), math.Inf(-1), math.Float64frombits(bits), g.NormFloat64())
	text := pick(g, "", "a", "b", "é\"\\\n\x00世😀", strings.Repeat("long", 40))
	switch fd.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		g.fill(fresh.Message(), depth-1)
		return fresh
	case protoreflect.EnumKind:
		values := fd.Enum().Values()
		if !fd.Enum().IsClosed() && values.Len() > 1 && g.IntN(4) == 0 {
			return protoreflect.ValueOfEnum(protoreflect.EnumNumber(bits))
		}
		return protoreflect.ValueOfEnum(values.Get(g.IntN(values.Len())).Number())
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(bits&1 == 1)
	case protoreflect.StringKind:
		return protoreflect.ValueOf(text)
	case protoreflect.BytesKind:
		return protoreflect.ValueOf([]byte(text + pick(g, "", "\xff\xfe")))
	case protoreflect.FloatKind:
		return protoreflect.ValueOf(float32(float))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOf(float)
	case protoreflect.Int32Kind, protoreflect.Sint32Kind, protoreflect.Sfixed32Kind:
		return protoreflect.ValueOf(int32(bits))
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(bits))
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return protoreflect.ValueOf(bits)
	default:
		return protoreflect.ValueOf(int64(bits))
	}
}
