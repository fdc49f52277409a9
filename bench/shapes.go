package main

import (
	"fmt"
	"strings"
)

const recordFields, chainDepth = 60, 30

// shapes are lists that stress one thing each, by the name of their items' type.
func shapes() map[string][]object {
	return map[string][]object{
		"Link": generate(10, func(i int) (link object) {
			for depth := range chainDepth {
				link = object{"id": depth + 1, "name": words(i+depth, 2), "next": link}
			}
			return link
		}),
		"Record": generate(100, func(i int) object {
			record := object{}
			for f := range recordFields / 2 {
				record[fmt.Sprint("text", f)], record[fmt.Sprint("count", f)] = words(i+f, 3), 1+i*f
			}
			return record
		}),
		"Note": generate(100, func(i int) object {
			return object{
				"escaped": words(i, 3) + strings.Repeat("\t<a href=\"/x?a=1&b=2\">C:\\dir\\file</a>\r\n", 3),
				"foreign": words(i, 3) + strings.Repeat(" Größe für Δοκιμή Привет 港の灯台 🌊", 2),
			}
		}),
		"Hit": generate(100, func(i int) object {
			return []object{
				{"kind": "Article", "title": words(i, 7)},
				{"kind": "Photo", "url": fmt.Sprintf("https://blog.example/photos/%d.jpg", i), "width": 640 + i},
				{"kind": "Topic", "label": words(i, 2)},
			}[i%3]
		}),
	}
}

func shapesProto() string {
	var methods, lists strings.Builder
	for name := range shapes() {
		fmt.Fprintf(&methods, "rpc %[1]s(Nothing) returns (%[1]sList);\n", name)
		fmt.Fprintf(&lists, "message %[1]sList { repeated %[1]s items = 1; }\n", name)
	}
	return `syntax = "proto3";
		service Shapes {` + methods.String() + `}
		message Nothing {}
		message Link { int32 id = 1; string name = 2; Link next = 3; }
		message Record {` + numbered(recordFields/2, "int32 count%[1]d = %[2]d; string text%[1]d = 1%02[2]d;") + `}
		message Note { string escaped = 1; string foreign = 2; }
		message Hit { string kind = 1; string title = 2; string url = 3; int32 width = 4; string label = 5; }
		` + lists.String()
}

// directive binds a field to the blog, by the arguments that suit the protocol.
func (p protocol) directive(rest, grpc string) string {
	if p == overGRPC {
		return ` @grpc(upstream: "rpc", ` + grpc + ")\n"
	}
	return ` @rest(upstream: "web", ` + rest + ")\n"
}

func (p protocol) postByParentID() string {
	return p.directive(`path: "/posts/{$parent.id}"`, `method: "blog.Blog/GetPost", request: {id: "$parent.id"}`)
}

// shapesSchema is what the blog has beyond the schema that it shares with the peers.
func shapesSchema(p protocol) string {
	var lists strings.Builder
	for name := range shapes() {
		fmt.Fprintf(&lists, "all%[1]ss: [%[1]s]%s", name,
			p.directive(`select: "items", path: "/shapes/`+name+`"`, `select: "items", method: "Shapes/`+name+`"`))
	}
	return `
		extend type Query {
			viewer: User` + p.directive(`path: "/viewer"`, `method: "blog.Blog/GetViewer"`) + `
			firstPosts(count: Int!): [Post]` + p.directive(`path: "/first-posts/{$args.count}"`, `method: "blog.Blog/ListPosts", select: "posts"`) +
		lists.String() + `}
		extend type Post { latest: Post` + p.postByParentID() + `}
		type Mutation {
			savePost(post: PostInput!): Post` + p.directive(`method: POST, path: "/posts", body: "$args.post"`, `method: "blog.Blog/SavePost", request: "$args.post"`) + `}
		input PostInput { id: Int!  userId: Int!  title: String!  body: String! }
		type Link { id: Int  name: String  next: Link }
		type Record {` + numbered(recordFields/2, "count%[1]d: Int text%[1]d: String") + `}
		type Note { escaped: String  foreign: String }
		union Hit = Article | Photo | Topic
		type Article @when(path: "kind", equals: "Article") { title: String }
		type Photo @when(path: "kind", equals: "Photo") { url: String  width: Int }
		type Topic @when(path: "kind", equals: "Topic") { label: String }
		`
}

// fillerTypes is a chain of n types, each with six fields, of which two make calls.
func fillerTypes(p protocol, n int) string {
	if n == 0 {
		return ""
	}
	return "extend type Post { filler: Filler0" + p.postByParentID() + "}" +
		numbered(n-1, `"Number %[1]d of many." type Filler%[1]d { id: Int!  userId: Int  title: String  body: String
			author: User`+p.directive(`path: "/viewer"`, `method: "blog.Blog/GetViewer"`)+`
			next: Filler%[2]d`+p.postByParentID()+`}`) +
		fmt.Sprintf("type Filler%d { id: Int! }", n-1)
}
