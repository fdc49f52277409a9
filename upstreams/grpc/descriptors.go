package grpc

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/breakwater-graphql/breakwater/internal/protobuf"
)

// Descriptors are the services and types of one upstream. They never change.
type Descriptors struct {
	methods map[string]protoreflect.MethodDescriptor
	codecs  *protobuf.Codecs
	digests map[string][sha256.Size]byte // by file
	// primary is nil for a descriptor set, which does not tell.
	primary map[protoreflect.FullName]bool
}

// ReadDescriptorSet reads the output of protoc --descriptor_set_out or of buf
// build. It may leave out Google's standard files.
func ReadDescriptorSet(path string) (*Descriptors, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the descriptor set: %w", err)
	}
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(encoded, &set); err != nil || len(set.GetFile()) == 0 {
		return nil, fmt.Errorf("%s is not a descriptor set; make one with protoc --include_imports --descriptor_set_out", path)
	}
	files := fileSet{}
	for _, file := range set.GetFile() {
		files[file.GetName()] = file
	}
	for _, file := range set.GetFile() {
		for _, name := range file.GetDependency() {
			if files[name] == nil && standardFile(name) == nil {
				return nil, fmt.Errorf("%s lacks %s, which %s imports; build it with --include_imports", path, name, file.GetName())
			}
		}
	}
	d, err := files.link(protodesc.FileOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// Method finds a method by a name such as "shop.v1.Inventory/GetStock".
func (d *Descriptors) Method(name string) (protoreflect.MethodDescriptor, bool) {
	md, ok := d.methods[strings.TrimPrefix(name, "/")]
	return md, ok
}

// MethodNames lists every method in order, streaming ones too.
func (d *Descriptors) MethodNames() []string { return slices.Sorted(maps.Keys(d.methods)) }

// IsPrimary reports whether a service is one that the server lists or that a
// listed proto file defines, as opposed to one that only came along with those.
func (d *Descriptors) IsPrimary(service protoreflect.FullName) bool {
	return d.primary == nil || d.primary[service]
}

// Equal reports whether both hold the same files. Either may be nil.
func (d *Descriptors) Equal(other *Descriptors) bool {
	if d == nil || other == nil {
		return d == other
	}
	return maps.Equal(d.digests, other.digests)
}

func methodName(md protoreflect.MethodDescriptor) string {
	return string(md.Parent().FullName()) + "/" + string(md.Name())
}

// fileSet holds files by name.
type fileSet map[string]*descriptorpb.FileDescriptorProto

// link takes missing imports from the standard files. If some files are faulty,
// it returns the rest along with the error.
func (s fileSet) link(options protodesc.FileOptions) (*Descriptors, error) {
	registry := new(protoregistry.Files)
	d := &Descriptors{
		methods: map[string]protoreflect.MethodDescriptor{},
		codecs:  protobuf.NewCodecs(registry),
		digests: map[string][sha256.Size]byte{},
	}
	var faults []error
	visited := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if visited[name] {
			return
		}
		visited[name] = true
		file := s[name]
		if file == nil {
			if file = standardFile(name); file == nil {
				return
			}
		}
		for _, imported := range file.GetDependency() {
			visit(imported)
		}
		if err := d.add(file, options, registry); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", name, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		visit(name)
	}
	return d, errors.Join(faults...)
}

func (d *Descriptors) add(file *descriptorpb.FileDescriptorProto, options protodesc.FileOptions, registry *protoregistry.Files) error {
	linked, err := options.New(file, registry)
	if err != nil {
		return err
	}
	if err := registry.RegisterFile(linked); err != nil {
		return err
	}
	encoded, err := proto.MarshalOptions{Deterministic: true, AllowPartial: true}.Marshal(file)
	if err != nil {
		return err
	}
	d.digests[file.GetName()] = sha256.Sum256(encoded)
	for i := range linked.Services().Len() {
		methods := linked.Services().Get(i).Methods()
		for j := range methods.Len() {
			if md := methods.Get(j); !md.Input().IsPlaceholder() && !md.Output().IsPlaceholder() {
				d.methods[methodName(md)] = md
			}
		}
	}
	return nil
}
