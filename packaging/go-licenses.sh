#!/usr/bin/env bash
# Prints the licenses and notices of the Go code that the gateway links for GOOS and GOARCH.
# The well-known and google/* protos are compiled into the google.golang.org modules.
set -euo pipefail

show() {
  printf '\n======== %s ========\n\n' "$1"
  cat "$2"
}

for file in LICENSE PATENTS; do
  show "The Go standard library: $file" "$(go env GOROOT)/$file"
done

go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/gateway |
  sort -u | while read -r module dir; do
  # A module keeps the licenses of code that it copied in its subfolders.
  files=$(cd "$dir" && find . -type f ! -path '*/testdata/*' |
    grep -iE '/(licen[cs]e|copying|notice|patents)(\.md|\.txt)?$' | sort) || {
    echo "$module has no license file." >&2
    exit 1
  }
  while read -r file; do
    show "$module: ${file#./}" "$dir/$file"
  done <<<"$files"
done
