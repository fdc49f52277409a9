package main

import (
	"fmt"
	"strings"
)

const shortPosts, longPosts, authors = 100, 5000, 1000

type post struct {
	ID     int    `json:"id"`
	UserID int    `json:"userId"`
	Title  string `json:"title"`
	Body   string `json:"body"`
}

type user struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Username string `json:"username"`
	Email    string `json:"email"`
	Phone    string `json:"phone"`
	Website  string `json:"website"`
}

func shortList() []post { return makePosts(shortPosts, 10) }

func longList(n int) []post { return makePosts(n, longPosts/authors) }

// longListSizes are the counts that the blog can be asked for, besides shortPosts.
func longListSizes() []int { return []int{longPosts / 100, longPosts / 10, longPosts} }

func makePosts(n, perAuthor int) []post {
	return generate(n, func(i int) post {
		lines := generate(4, func(line int) string { return words(i+1000*(line+1), 7) })
		return post{ID: i + 1, UserID: i/perAuthor + 1, Title: words(i, 7), Body: strings.Join(lines, "\n")}
	})
}

func userByID(id int) user {
	return user{
		ID:       id,
		Name:     fmt.Sprintf("Author Number %d", id),
		Username: fmt.Sprintf("author%d", id),
		Email:    fmt.Sprintf("author%d@blog.example", id),
		Phone:    fmt.Sprintf("1-555-010-%04d", id),
		Website:  fmt.Sprintf("author%d.example", id),
	}
}

// words gives the same text for the same seed, on any machine.
func words(seed, n int) string {
	vocabulary := [...]string{
		"river", "stone", "maple", "cloud", "ember", "field", "harbor", "light", "north", "orchard", "pine", "quiet",
		"ridge", "sand", "timber", "under", "valley", "wind", "yard", "amber", "brook", "cedar", "dune",
	}
	x := uint32(seed)
	return strings.Join(generate(n, func(int) string {
		x = x*1664525 + 1013904223
		return vocabulary[int(x>>16)%len(vocabulary)]
	}), " ")
}

func generate[T any](n int, item func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = item(i)
	}
	return all
}

func mapEach[T, U any](all []T, convert func(T) U) []U {
	return generate(len(all), func(i int) U { return convert(all[i]) })
}
