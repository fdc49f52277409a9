package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// serialMarker, in a request and in its answer, stands for a number that no
// earlier request had.
const serialMarker = "SERIAL"

func withSerial(text []byte, serial int) []byte {
	return bytes.ReplaceAll(text, []byte(serialMarker), []byte(strconv.Itoa(serial)))
}

type object = map[string]any

// workload is one request, sent again as soon as it is answered.
type workload struct {
	name, query string
	// variables is JSON.
	variables string
	header    http.Header
	// want is the right answer's data.
	want object
	// calls is how many the request needs, if not 1.
	calls int
	// connections defaults to 32.
	connections int

	usersDown, secure, traced bool
	// federated workloads have a GraphQL upstream, are a subgraph, and run only over REST.
	federated bool
	latency   time.Duration
	moreTypes int
}

func (w workload) body() []byte {
	if w.variables == "" {
		return requestBody(w.query)
	}
	return fmt.Appendf(nil, `{"query":%s,"variables":%s}`, toJSON(w.query), w.variables)
}

func (w workload) checkAnswer(answer []byte, serial int) error {
	if !sameJSON(answer, withSerial(toJSON(object{"data": w.want}), serial)) {
		return fmt.Errorf("wrong answer: %.400s", answer)
	}
	return nil
}

// checkPartialJoin wants every post, and an error in place of each author.
func checkPartialJoin(answer []byte, _ int) error {
	want := mapEach(shortList(), func(p post) object { return object{"id": p.ID, "title": p.Title, "user": nil} })
	var got struct {
		Data   json.RawMessage
		Errors []object
	}
	if json.Unmarshal(answer, &got) != nil || !sameJSON(got.Data, toJSON(object{"posts": want})) || len(got.Errors) != len(want) {
		return fmt.Errorf("wrong partial answer: %.400s", answer)
	}
	return nil
}

func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

func toJSON[T any](value T) []byte {
	encoded, _ := json.Marshal(value) // Only strings, numbers and their containers come here.
	return encoded
}

func (w workload) as(name string, change func(*workload)) workload {
	w.name = name
	change(&w)
	return w
}

func smallWorkload() workload {
	return workload{name: "small", query: "{post(id:1){title}}", want: object{"post": object{"title": shortList()[0].Title}}}
}

func listWorkload(field string, posts []post) workload {
	return workload{name: "list", query: "{" + field + "{id userId title body}}", want: object{responseKey(field): posts}}
}

func joinWorkload(field string, posts []post) workload {
	const batchSize = 100
	want := mapEach(posts, func(p post) object {
		author := userByID(p.UserID)
		return object{"id": p.ID, "title": p.Title, "user": object{"name": author.Name, "email": author.Email}}
	})
	authors := posts[len(posts)-1].UserID
	return workload{
		name: "join", query: "{" + field + "{id title user{name email}}}", want: object{responseKey(field): want},
		calls: 1 + (authors+batchSize-1)/batchSize,
	}
}

func responseKey(field string) string {
	name, _, _ := strings.Cut(field, "(")
	return name
}
