// Package shop embeds the example shop's files, so that an installed binary
// can run the demo.
package shop

import "embed"

// Files holds gateway.yaml and every file that it or the shop's servers read.
//
//go:embed gateway.yaml *.graphql *.proto
var Files embed.FS
