package config

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Override decodes node on top of the struct that target points to, so that
// only the keys that node has are changed. It is as strict as [Load], but
// expands no variables. Nothing that target shares with a copy is changed.
func Override(target any, node *yaml.Node, file string, problems *problem.List) {
	if node.Kind == yaml.DocumentNode {
		node = node.Content[0]
	}
	d := decoder{file: file, problems: problems, places: map[string]place{}, created: func(any) {}}
	d.decode(reflect.ValueOf(target).Elem(), node, nil, "")
}

// decoder fills Go values from YAML nodes, and goes on after a problem.
type decoder struct {
	file     string
	problems *problem.List
	places   map[string]place
	// lookupEnv is nil if variables are not to be expanded.
	lookupEnv func(string) (string, bool)
	// created gives a newly allocated value its defaults.
	created func(pointer any)
	// mappings holds the entries of each mapping that has been read.
	mappings map[*yaml.Node][]entry
}

func (d *decoder) decode(target reflect.Value, node *yaml.Node, path keyPath, tag reflect.StructTag) {
	node = resolve(node)
	if target.Kind() == reflect.Pointer && target.Type() != reflect.TypeFor[*url.URL]() {
		target = d.own(target)
	}
	if isNull(node) {
		return
	}
	switch target.Kind() {
	case reflect.Struct:
		d.decodeStruct(target, node, path)
	case reflect.Map:
		d.decodeMap(target, node, path, tag)
	case reflect.Slice:
		d.decodeList(target, node, path, tag)
	default:
		d.decodeScalar(target, node, path, tag)
	}
}

// own points pointer at a value that nothing else shares, and returns that value.
func (d *decoder) own(pointer reflect.Value) reflect.Value {
	fresh := reflect.New(pointer.Type().Elem())
	if pointer.IsNil() {
		d.created(fresh.Interface())
	} else {
		fresh.Elem().Set(pointer.Elem())
	}
	pointer.Set(fresh)
	return fresh.Elem()
}

func (d *decoder) decodeStruct(target reflect.Value, node *yaml.Node, path keyPath) {
	entries := d.entries(node, path)
	var known []string
	for field, value := range target.Fields() {
		key := field.Tag.Get("yaml")
		if key == "" {
			continue
		}
		known = append(known, key)
		if i := indexOf(entries, key); i >= 0 {
			d.decode(value, entries[i].value, d.enter(path, key, entries[i].key), field.Tag)
		}
	}
	for _, e := range entries {
		holdsAnchors := len(path) == 0 && strings.HasPrefix(e.key.Value, "x-")
		if !holdsAnchors && !slices.Contains(known, e.key.Value) {
			d.problems.Addf(d.position(e.key), "unknown key %q; %s", path.child(e.key.Value), problem.Suggest(e.key.Value, known))
		}
	}
}

func (d *decoder) decodeMap(target reflect.Value, node *yaml.Node, path keyPath, tag reflect.StructTag) {
	merged := reflect.MakeMap(target.Type())
	for key, value := range target.Seq2() {
		merged.SetMapIndex(key, value)
	}
	for _, e := range d.entries(node, path) {
		key := reflect.ValueOf(e.key.Value).Convert(target.Type().Key())
		value := reflect.New(target.Type().Elem()).Elem()
		if old := merged.MapIndex(key); old.IsValid() {
			value.Set(old)
		}
		d.decode(value, e.value, d.enter(path, e.key.Value, e.key), tag)
		merged.SetMapIndex(key, value)
	}
	target.Set(merged)
}

// decodeList replaces the whole list. A single value is a list of one.
func (d *decoder) decodeList(target reflect.Value, node *yaml.Node, path keyPath, tag reflect.StructTag) {
	items := itemsOf(node)
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(target.Index(i), item, d.enter(path, strconv.Itoa(i), item), tag)
	}
}

func (d *decoder) decodeScalar(target reflect.Value, node *yaml.Node, path keyPath, tag reflect.StructTag) {
	if node.Kind != yaml.ScalarNode {
		d.fault(node, path, "takes a single value, not a list or a mapping; if it is text, put it in quotes")
		return
	}
	seen := d.places[path.id()]
	seen.written = node.Value
	d.places[path.id()] = seen

	text := node.Value
	if d.lookupEnv != nil {
		var faults []error
		if text, faults = expand(text, d.lookupEnv); faults != nil {
			for _, err := range faults {
				d.fault(node, path, "%v", err)
			}
			return
		}
	}
	if err := setScalar(target, text, node.Value, tag); err != nil {
		d.fault(node, path, "%v", err)
	}
}

// enter records where the child of path is written, and returns its path.
func (d *decoder) enter(path keyPath, key string, at *yaml.Node) keyPath {
	path = path.child(key)
	d.places[path.id()] = place{at: d.position(at)}
	return path
}

func (d *decoder) fault(node *yaml.Node, path keyPath, format string, args ...any) {
	seen := d.places[path.id()]
	seen.faulty = true
	d.places[path.id()] = seen

	message := fmt.Sprintf(format, args...)
	if len(path) > 0 {
		message = path.String() + ": " + message
	}
	d.problems.Addf(d.position(node), "%s", message)
}

func (d *decoder) position(node *yaml.Node) problem.Position {
	return problem.Position{File: d.file, Line: node.Line, Column: node.Column}
}
