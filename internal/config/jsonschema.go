package config

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"reflect"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
)

// jsonSchema holds the keywords of one schema.
type jsonSchema map[string]any

const hasVariable = `\$\{[A-Za-z_]\w*(:-.*)?\}`

// JSONSchema describes gateway.yaml to editors. It is read from the same types
// and tags that the decoder reads, and is as lenient: any value may be null, and
// a single one stands for a list.
func JSONSchema() string {
	root := schemaOf(reflect.ValueOf(defaults()), "")
	root["$schema"] = "http://json-schema.org/draft-07/schema#" // the latest that editors widely follow
	root["title"] = "Breakwater's gateway.yaml"
	root["patternProperties"] = jsonSchema{"^x-": jsonSchema{"description": "Ignored. A place for YAML anchors."}}
	text, _ := json.MarshalIndent(root, "", "  ") // text and finite numbers always encode
	return string(text) + "\n"
}

// schemaOf takes a value that holds its defaults.
func schemaOf(v reflect.Value, tag reflect.StructTag) jsonSchema {
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer && t != reflect.TypeFor[*url.URL]():
		if v.IsNil() {
			v = reflect.New(t.Elem())
		}
		return schemaOf(v.Elem(), tag)
	case t.Kind() == reflect.Struct:
		return structSchema(v)
	case t.Kind() == reflect.Map:
		return jsonSchema{"type": orNull("object"), "additionalProperties": schemaOf(reflect.Zero(t.Elem()), tag)}
	case t.Kind() == reflect.Slice:
		item := schemaOf(reflect.Zero(t.Elem()), tag)
		list := jsonSchema{"anyOf": []jsonSchema{{"type": "array", "items": item}, item}}
		if v.Len() > 0 {
			list["default"] = v.Interface()
		}
		return list
	}
	s := scalarSchema(v.Type(), tag)
	if !v.IsZero() {
		s["default"] = asWritten(v.Interface())
	}
	return s
}

func structSchema(v reflect.Value) jsonSchema {
	properties := jsonSchema{}
	s := jsonSchema{"type": orNull("object"), "properties": properties, "additionalProperties": false}
	for field, value := range v.Fields() {
		key := field.Tag.Get("yaml")
		if key == "" {
			continue
		}
		name, property := keyName(v.Type(), key), schemaOf(value, field.Tag)
		switch name {
		case "config.Config.schema", "config.Upstream.url":
			s["required"] = []string{key}
		case "config.Rule.category":
			property = choiceSchema(errmap.CategoryNames())
		}
		if text, ok := descriptions[name]; ok {
			property["description"] = text
		}
		properties[key] = property
	}
	return s
}

func keyName(owner reflect.Type, key string) string {
	return path.Base(owner.PkgPath()) + "." + owner.Name() + "." + key
}

// scalarSchema lets each kind be a string too, since a variable makes it one.
func scalarSchema(t reflect.Type, tag reflect.StructTag) jsonSchema {
	form := func(pattern, types string) jsonSchema {
		return jsonSchema{"type": orNull(strings.Fields(types + " string")...), "pattern": "^(" + pattern + ")$|" + hasVariable}
	}
	const number = `(\d+\.?\d*|\.\d+)`
	var s jsonSchema
	switch choices := strings.Fields(tag.Get("choices")); {
	case len(choices) > 0:
		return choiceSchema(choices)
	case t == reflect.TypeFor[*url.URL]():
		return form(`[A-Za-z]+://.+`, "")
	case t.Kind() == reflect.String:
		return jsonSchema{"type": orNull("string", "number", "boolean")}
	case t.Kind() == reflect.Bool:
		return form("true|false", "boolean")
	case t == reflect.TypeFor[time.Duration]():
		s = form("0|("+number+"(ns|us|µs|ms|s|m|h))+", "integer")
		s["maximum"] = 0 // any other number lacks its unit
	case t == reflect.TypeFor[Size]():
		s = form(number+" *(([KkMmGg][Ii]?)?[Bb])?", "number")
	case t.Kind() == reflect.Int:
		s = form(`\d+`, "integer")
	default:
		s = form(number, "number")
	}
	if tag.Get("zero") == "ok" {
		s["minimum"] = 0
	} else {
		s["exclusiveMinimum"] = 0
	}
	return s
}

func choiceSchema(choices []string) jsonSchema {
	return jsonSchema{"anyOf": []jsonSchema{{"enum": choices}, {"type": orNull("string"), "pattern": hasVariable}}}
}

func orNull(types ...string) []string { return append(types, "null") }

func asWritten(v any) any {
	switch v := v.(type) {
	case time.Duration:
		return v.String()
	case Size:
		if v%(1<<20) == 0 {
			return fmt.Sprintf("%dMiB", v>>20)
		}
		return fmt.Sprintf("%gKiB", float64(v)/(1<<10))
	}
	return v
}
