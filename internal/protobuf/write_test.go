package protobuf

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func TestWriteAccepts(t *testing.T) {
	s := newSink(t)
	for given, want := range map[string]string{
		`null`: `{}`,
		`{"child":null,"maybe":null,"lines":null}`:     `{}`,
		`{"child":{},"maybe":0,"value":null}`:          `{"child":{},"maybe":0,"value":null}`,
		`{"chosenText":null,"chosenNumber":0}`:         `{"chosenNumber":0}`,
		`{"one_int64":9007199254740993}`:               `{"oneInt64":"9007199254740993"}`,
		`{"oneUint64":"18446744073709551615"}`:         `{"oneUint64":"18446744073709551615"}`,
		`{"oneInt64":9.007199254740993e15}`:            `{"oneInt64":"9007199254740993"}`,
		`{"oneInt32":"7.0","oneBool":"true"}`:          `{"oneInt32":7,"oneBool":true}`,
		`{"oneString":12345678901234567890123}`:        `{"oneString":"12345678901234567890123"}`,
		`{"oneInt32":1e+005,"oneUint32":"-0"}`:         `{"oneInt32":100000}`,
		`{"oneUint64":"1e19","oneSint32":"-250e-1"}`:   `{"oneUint64":"10000000000000000000","oneSint32":-25}`,
		`{"oneBytes":"-_8"}`:                           `{"oneBytes":"+/8="}`,
		`{"renamed":"a"}`:                              `{"alias":"a"}`,
		`{"chosen_text":"a","oneINT32":1}`:             `{"chosenText":"a","oneInt32":1}`,
		`{"status":"ON_HOLD","color":"COLOR_OPEN"}`:    `{"status":"ORDER_STATUS_ON_HOLD","color":"OPEN"}`,
		`{"statuses":["ACTIVE",-2,"1",9]}`:             `{"statuses":["ORDER_STATUS_OPEN","ORDER_STATUS_ON_HOLD","ORDER_STATUS_OPEN",9]}`,
		`{"manyInt32":0,"lines":{"sku":7}}`:            `{"manyInt32":[0],"lines":[{"sku":"7"}]}`,
		`{"values":[null,[null]],"int32Wrapper":0}`:    `{"values":[null,[null]],"int32Wrapper":0}`,
		`{"mask":"user_id, homeAddress.city"}`:         `{"mask":"userId,homeAddress.city"}`,
		`{"mask":["a","b"]}`:                           `{"mask":"a,b"}`,
		`{"timestamp":"2025-01-31T10:30:00.5+01:00"}`:  `{"timestamp":"2025-01-31T09:30:00.500Z"}`,
		`{"any":{"@type":"x/no.Type","value":"CAE="}}`: `{"any":{"@type":"x/no.Type","value":"CAE="}}`,
	} {
		wire, err := s.codec("sink.Sink").Append([]byte("kept"), s.parse(given))
		if err != nil || string(wire[:4]) != "kept" {
			t.Errorf("%s: %q, %v", given, wire, err)
		} else if got := s.mustRead(wire[4:]).String(); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
}

func TestWriteTakesAnotherEnumsValue(t *testing.T) {
	s := newSink(t)
	request := value.NewDoc().Object()
	request.Set("color", s.at(s.mustRead(varint(s.number("status"), 1)), "status"))
	wire, err := s.codec("sink.Sink").Append(nil, request)
	if got := s.mustRead(wire).String(); err != nil || got != `{"color":"OPEN"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWriteRefuses(t *testing.T) {
	s := newSink(t)
	const int32Range = " must be a whole number from -2147483648 to 2147483647"
	for given, want := range map[string]string{
		`[]`:                                     `the request must be an object`,
		`{"lines":[{},{"quantity":2147483648}]}`: `lines[1].quantity` + int32Range,
		`{"child":{"one_int32":1.5}}`:            `child.one_int32` + int32Range,
		`{"oneInt32":1e-999999999}`:              `oneInt32` + int32Range,
		`{"oneInt32":"0x1.0p4"}`:                 `oneInt32` + int32Range,
		`{"oneInt32":"+1"}`:                      `oneInt32` + int32Range,
		`{"oneInt32":"01"}`:                      `oneInt32` + int32Range,
		`{"oneInt32":""}`:                        `oneInt32` + int32Range,
		`{"any":{"@type":"no URL","value":""}}`:  `any.@type is not a known type`,
		`{"oneUint32":-1}`:                       `oneUint32 must be a whole number from 0 to 4294967295`,
		`{"oneFloat":1e39}`:                      `oneFloat must be a number from -3.4e38 to 3.4e38`,
		`{"oneDouble":"inf"}`:                    `oneDouble must be a number`,
		`{"oneBool":1}`:                          `oneBool must be true or false`,
		`{"oneString":["a"]}`:                    `oneString must be a string`,
		`{"oneBytes":"a b"}`:                     `oneBytes must be a string in base64`,
		`{"manyInt32":[1,null]}`:                 `manyInt32[1] must not be null`,
		`{"lines":[[]]}`:                         `lines[0] must be an object`,
		`{"labels":{"a":null}}`:                  `labels.a must not be null`,
		`{"colors":{"yes":"RED"}}`:               `colors has a key that must be true or false`,
		`{"status":"CLOSED"}`:                    `status is not one of the allowed values`,
		`{"old":{"size":9}}`:                     `old.size is not one of the allowed values`,
		`{"child":{"nope":1}}`:                   `child.nope is not a known field`,
		`{"chosenText":"","chosen_line":{}}`:     `chosen_line cannot be given together with chosenText`,
		`{"oneInt32":1,"one_int32":1}`:           `one_int32 cannot be given together with oneInt32`,
		`{"timestamp":"yesterday"}`:              `timestamp must be a time such as "2025-01-31T09:30:00Z"`,
		`{"duration":5}`:                         `duration must be a duration in seconds, such as "1.5s"`,
		`{"mask":"a b"}`:                         `mask must be field paths such as "name,address.city"`,
		`{"any":{"sku":"a"}}`:                    `any.@type must be a type URL`,
		`{"any":{"@type":"x/no.Type","a":1}}`:    `any.@type is not a known type`,
		`{"any":{"@type":"x/sink.Strict"}}`:      `any.userId is required`,
	} {
		wire, err := s.codec("sink.Sink").Append([]byte("kept"), s.parse(given))
		if _, ok := errors.AsType[*FieldError](err); !ok || err.Error() != want || string(wire) != "kept" {
			t.Errorf("%s gave %q, %v; want %s", given, wire, err, want)
		}
	}
}

func TestFieldByName(t *testing.T) {
	md := newSink(t).descriptor("sink.Sink")
	for name, want := range map[string]protoreflect.Name{"oneInt32": "one_int32", "one_int32": "one_int32", "alias": "renamed", "renamed": "renamed"} {
		if fd := FieldByName(md, name); fd == nil || fd.Name() != want {
			t.Errorf("%s matched %v, want %s", name, fd, want)
		}
	}
	if fd := FieldByName(md, "oneint32"); fd != nil {
		t.Errorf("matched %s", fd.Name())
	}
}

func TestIsWellKnown(t *testing.T) {
	s := newSink(t)
	for name, want := range map[protoreflect.FullName]bool{"google.protobuf.Timestamp": true, "google.protobuf.Struct": true, "google.protobuf.Empty": false, "sink.Line": false} {
		if IsWellKnown(s.descriptor(name)) != want {
			t.Errorf("IsWellKnown(%s) is not %v", name, want)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	s := newSink(b)
	codec, request := s.codec("sink.Sink"), s.parse(`{"oneString":"o-1","manyInt64":[1,2,3,4,5,6,7,8,9,10],"status":"OPEN","lines":[{"sku":"a","quantity":2}]}`)
	room := make([]byte, 0, 256)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := codec.Append(room, request); err != nil {
			b.Fatal(err)
		}
	}
}
