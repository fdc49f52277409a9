// Package protobuf converts between protobuf's wire format and package value,
// following the proto3 JSON mapping. A [Message] is compiled once from a
// descriptor, and then reads and writes without reflection.
package protobuf

import (
	"strings"
	"sync"

	// An Any may hold these types without its file importing them.
	_ "google.golang.org/genproto/googleapis/rpc/errdetails"
	_ "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Codecs compiles the messages of one set of files, each at most once. It is
// safe for concurrent use.
type Codecs struct {
	files   *protoregistry.Files
	readers sync.Pool

	mu       sync.RWMutex
	messages map[protoreflect.FullName]*Message
	enums    map[protoreflect.FullName]*enum
}

// NewCodecs returns the codecs of files, which must not change afterwards.
func NewCodecs(files *protoregistry.Files) *Codecs {
	return &Codecs{
		files:    files,
		readers:  sync.Pool{New: func() any { return new(reader) }},
		messages: map[protoreflect.FullName]*Message{},
		enums:    map[protoreflect.FullName]*enum{},
	}
}

// Message returns the codec of a message in c's files.
func (c *Codecs) Message(md protoreflect.MessageDescriptor) *Message {
	c.mu.RLock()
	m := c.messages[md.FullName()]
	c.mu.RUnlock()
	if m != nil {
		return m
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.compile(md)
}

// resolve returns the codec that an Any's type URL names, or nil.
func (c *Codecs) resolve(url string) *Message {
	name := protoreflect.FullName(url[strings.LastIndexByte(url, '/')+1:])
	md := findMessage(c.files, name)
	if pkg := name.Parent(); md == nil && (pkg == "google.protobuf" || pkg == "google.rpc") {
		md = findMessage(protoregistry.GlobalFiles, name)
	}
	if md == nil {
		return nil
	}
	return c.Message(md)
}

func findMessage(files *protoregistry.Files, name protoreflect.FullName) protoreflect.MessageDescriptor {
	found, _ := files.FindDescriptorByName(name) // The only error is "not found".
	md, _ := found.(protoreflect.MessageDescriptor)
	return md
}
