package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// document is a request that is as costly as its shape can be made.
type document struct {
	name, query string
	// moreItems is as in [setup].
	moreItems int
}

// numbered writes format n times, with %[1]d counting from 0 and %[2]d from 1.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+" ", i, i+1)
	}
	return text.String()
}

func nested(n int, opening, core, closing string) string {
	return strings.Repeat(opening, n) + core + strings.Repeat(closing, n)
}

// worstDocuments has some that are inside every limit, since a limit is no use
// if what it lets through costs more than what it refuses.
func worstDocuments() []document {
	inStore := func(selections string) string { return "{store{" + selections + "}}" }
	return []document{
		{"a body of 8 MiB", strings.Repeat(" ", 8<<20), 0},
		{"500,000 tokens", inStore(strings.Repeat("a ", 500_000)), 0},
		{"300,000 comments", strings.Repeat("#\n", 300_000) + storeQuery, 0},
		{"fields 30,000 deep", inStore(nested(30_000, "next{", "id", "}")), 0},
		{"fields 200 deep", inStore(nested(200, "next{", "id", "}")), 0},
		{"a list 40,000 deep", "{store(id:" + nested(40_000, "[", "1", "]") + "){id}}", 0},
		{"an input 200 deep, 100 times", "{" + strings.Repeat("store(filter:"+nested(200, "{not:", "{}", "}")+"){id}", 100) + "}", 0},
		{"a list of 80,000 values", "{store(filter:{ids:[" + strings.Repeat("1 ", 80_000) + "]}){id}}", 0},
		{"10,000 fragments", inStore("...F0") + numbered(10_000, "fragment F%[1]d on Item{id}"), 0},
		{"a chain of 1,999 fragments", inStore("...F0") + numbered(1999, "fragment F%d on Item{...F%d}") + "fragment F1999 on Item{id}", 0},
		{"a cycle of 60 fragments", inStore("...F0") + numbered(60, "fragment F%d on Item{next{...F%d ...F0}}") + "fragment F60 on Item{...F0}", 0},
		{"2,000 sibling fragments", inStore(numbered(2000, "...F%[1]d")) + numbered(2000, "fragment F%[1]d on Item{id next{id}}"), 0},
		{"30 fragments that each double", inStore("...F0") + numbered(30, "fragment F%d on Item{a:next{...F%[2]d} b:next{...F%[2]d}}") + "fragment F30 on Item{id}", 0},
		{"2,000 operations on one fragment", numbered(2000, "query Q%[1]d{store{...F}}") + "fragment F on Item{" + strings.Repeat("id ", 40) + "}", 0},
		{"30,000 aliases", inStore(numbered(30_000, "a%[1]d:id")), 0},
		{"one field 85,000 times", inStore(strings.Repeat("id ", 85_000)), 0},
		{"one object 20,000 times", inStore(strings.Repeat("next{id}", 20_000)), 0},
		{"one field with 10,000 arguments that conflict", "{" + numbered(10_000, "store(id:%[1]d){id}") + "}", 0},
		{"19,000 inline fragments", inStore(strings.Repeat("...{id}", 19_000)), 0},
		{"40,000 directives", inStore("id" + strings.Repeat("@a", 40_000)), 0},
		{"10,000 variables", "query(" + numbered(10_000, "$v%[1]d:ID") + "){store(filter:{ids:[" + numbered(10_000, "$v%[1]d") + "]}){id}}", 0},
		{"80,000 unknown fields", inStore(numbered(80_000, "a%[1]d")), 0},
		{"an unknown name of 900 KB", inStore(strings.Repeat("a", 900_000)), 0},
		{"introspection that doubles", "{__schema{types{...F0}}}" + numbered(25, "fragment F%d on __Type{a:ofType{...F%[2]d} b:ofType{...F%[2]d}}") + "fragment F25 on __Type{name}", 0},
		{"999 different calls", differentCalls(999), 0},
		{"a join of 1,000 items, cubed", inStore("related{related{related{id}}}"), 999},
		{"a long alias on 10,000 items", inStore(strings.Repeat("a", 100_000) + ":id"), 9999},
		{"a reply of 22 MB", storeQuery, 2_000_000},
	}
}

func (b *bench) limits(ctx context.Context) error {
	fmt.Print("Goal: under 100 ms. Each document is the first that a new gateway sees.\n\n")
	printHeading("document", "KiB", "outcome", "time", "MiB gained", "calls")
	for _, d := range worstDocuments() {
		if err := b.measureDocument(ctx, d); err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
	}
	return nil
}

func (b *bench) measureDocument(ctx context.Context, d document) error {
	s, err := b.startStack(ctx, setup{protocol: overREST, moreItems: d.moreItems})
	if err != nil {
		return err
	}
	defer s.stop()
	body := requestBody(d.query)
	before, errBefore := s.peakMemory()
	start := time.Now()
	answer, err := s.post(ctx, body)
	took, outcome := time.Since(start), outcomeOf(answer)
	if err != nil {
		outcome = "no answer"
	}
	after, errAfter := s.peakMemory()
	printRow(d.name, len(body)/1024, outcome, took, after-before, len(s.store.calls()))
	return errors.Join(errBefore, errAfter)
}

var (
	limitName = regexp.MustCompile(`(limits\.\w+)`)
	errorCode = regexp.MustCompile(`"code":"(\w+)"`)
)

func outcomeOf(answer []byte) string {
	for _, pattern := range []*regexp.Regexp{limitName, errorCode} {
		if match := pattern.FindSubmatch(answer); match != nil {
			return string(match[1])
		}
	}
	return "served"
}
