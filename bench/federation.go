package main

import (
	"encoding/json"
	"fmt"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func federationWorkloads() []workload {
	posts, long := shortList(), longList(longPosts)
	author := func(id int) object { return object{"name": userByID(id).Name, "email": userByID(id).Email} }
	entities := func(name string, n int) workload {
		return workload{
			name: name, query: "query($r:[_Any!]!){_entities(representations:$r){...on User{name email}}}", calls: (n + 99) / 100,
			variables: string(toJSON(object{"r": generate(n, func(i int) object { return object{"__typename": "User", "id": i + 1} })})),
			want:      object{"_entities": generate(n, func(i int) object { return author(i + 1) })},
		}
	}
	all := []workload{
		{name: "graphql-small", query: "{graphPost(id:1){title}}", want: object{"graphPost": object{"title": posts[0].Title}}},
		{name: "graphql-list", query: "{graphPosts{id userId title body}}", want: object{"graphPosts": posts}},
		{
			name: "graphql-aliases", query: "{posts{id author{name email}}}", calls: 2,
			want: object{"posts": mapEach(posts, func(p post) object { return object{"id": p.ID, "author": author(p.ID)} })},
		},
		{
			name: "graphql-large", query: "{postsLarge{id graphUser{name email}}}", calls: 1 + authors/100, connections: 4,
			want: object{"postsLarge": mapEach(long, func(p post) object { return object{"id": p.ID, "graphUser": author(p.UserID)} })},
		},
		entities("entities-1", 1), entities("entities-100", 100), entities("entities-1000", authors),
	}
	for i := range all {
		all[i].federated = true
	}
	return all
}

// graph is the blog as a GraphQL service. It keeps each answer, to leave its core to the load.
type graph struct{ answers sync.Map }

func (g *graph) answer(body []byte) []byte {
	known, _ := g.answers.Load(string(body))
	answer, isKnown := known.([]byte)
	if !isKnown {
		answer = executeOnBlog(body)
		g.answers.Store(string(body), answer)
	}
	return answer
}

func executeOnBlog(body []byte) []byte {
	var request struct {
		Query     string
		Variables map[string]int
	}
	err := json.Unmarshal(body, &request)
	doc, syntaxErr := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil || syntaxErr != nil {
		return toJSON(object{"errors": []object{{"message": fmt.Sprint(err, syntaxErr)}}})
	}
	data := object{}
	for _, selection := range doc.Operations[0].SelectionSet {
		switch root, _ := selection.(*ast.Field); root.Name {
		case "posts":
			data[root.Alias] = mapEach(shortList(), func(p post) object { return selected(p, root) })
		case "post":
			data[root.Alias] = selected(shortList()[request.Variables[root.Arguments[0].Value.Raw]-1], root)
		case "user":
			data[root.Alias] = selected(userByID(request.Variables[root.Arguments[0].Value.Raw]), root)
		}
	}
	return toJSON(object{"data": data})
}

func selected[T any](record T, root *ast.Field) object {
	all, some := object{}, object{}
	_ = json.Unmarshal(toJSON(record), &all) // It was just encoded.
	for _, selection := range root.SelectionSet {
		field, _ := selection.(*ast.Field)
		some[field.Alias] = all[field.Name]
	}
	return some
}
