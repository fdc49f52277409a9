package main

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// printHeading starts a Markdown table, so that figures can be pasted into docs.
func printHeading(names ...any) {
	printRow(names...)
	fmt.Println(strings.Repeat("| --- ", len(names)) + "|")
}

func printRow(cells ...any) {
	for _, cell := range cells {
		switch cell := cell.(type) {
		case time.Duration:
			fmt.Printf("| %.1f ms ", cell.Seconds()*1000)
		case float64:
			fmt.Printf("| %.1f ", cell)
		default:
			fmt.Printf("| %v ", cell)
		}
	}
	fmt.Println("|")
}

// printTogether measures rows side by side, which suits those that mostly wait.
func printTogether[T any](cases []T, measure func(T) ([]any, error)) error {
	rows := make([][]any, len(cases))
	var group errgroup.Group
	for i, c := range cases {
		group.Go(func() (err error) {
			rows[i], err = measure(c)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, row := range rows {
		printRow(row...)
	}
	return nil
}
