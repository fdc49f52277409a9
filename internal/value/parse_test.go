package value_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/breakwater-graphql/breakwater/internal/value"
)

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.NewDoc().AddJSON(text)
	if err != nil {
		t.Fatalf("parsing %s: %v", text, err)
	}
	return v
}

func decode(t *testing.T, text []byte) (out any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&out); err != nil {
		t.Fatalf("decoding %q: %v", text, err)
	}
	return out
}

// FuzzParseJSON holds the parser and the encoder to encoding/json.
func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `null`, `nul`, `true`, `false `, `0`, `-0`, `01`, `-`, `1.`, `1.5e+3`, `1e`, `.5`, `+1`, `9007199254740993`,
		`""`, `"`, `"a\nb"`, "\"a\nb\"", `"\u00e9\ud83d\ude00"`, `"\ud800"`, `"\ud800\u0041\udc00\ud800\n"`, `"\ud800\ud83d\ude00"`, `{"\ud800\u0041":1}`, `"\u12"`, `"\x"`, "\"caf\xe9 au lait\"", `"é日本語 and more text"`,
		`[]`, `[ ]`, `[1,]`, `[,1]`, `[1 2]`, `[[],[[]],{}]`, `{}`, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, `{"a":1}x`,
		"{ \"a\" : [ 1 , {\"b\\u0063\":null} ] ,\r\n\t\"\xff\":\"!#[]\\\\\\\"\" }", "1\x00", `"\u0010\u001F"`, "\"\\u001\x10\"",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > 1000 {
			t.Skip("the depth limits differ")
		}
		v, err := value.NewDoc().AddJSON(string(text))
		if valid := json.Valid(text); valid != (err == nil) {
			t.Fatalf("%q: valid is %v, but the error is %v", text, valid, err)
		}
		if err != nil {
			return
		}
		if want, isString := decode(t, text).(string); isString && (!utf8.Valid(v.Text()) || !strings.ContainsRune(want, utf8.RuneError) && string(v.Text()) != want) {
			t.Fatalf("%q was read as %q", text, v.Text())
		}
		out := v.AppendJSON(nil)
		if !utf8.Valid(out) || !reflect.DeepEqual(decode(t, out), decode(t, text)) {
			t.Fatalf("%q was written as %q", text, out)
		}
	})
}

func FuzzAppendQuoted(f *testing.F) {
	f.Add("plain text, longer than a word")
	f.Add("\"\\\n\r\t\x00\x1f\x7f é 日本 !#[]")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		if got := decode(t, value.AppendQuoted(nil, []byte(text))); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}

func TestParseJSONRefusesEndlessNesting(t *testing.T) {
	_, err := value.NewDoc().AddJSON(strings.Repeat("[", 1_000_000))
	if err == nil || !strings.Contains(err.Error(), "too deeply") {
		t.Fatalf("error is %v", err)
	}
}

func TestParseJSONSkipsByteOrderMark(t *testing.T) {
	doc := value.NewDoc()
	doc.Bytes = []byte("\uFEFF[1]")
	if err := doc.ParseJSON(); err != nil || doc.Root.String() != "[1]" {
		t.Fatalf("got %s, %v", doc.Root, err)
	}
}
