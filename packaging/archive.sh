#!/usr/bin/env bash
# Usage: archive.sh OS/ARCH NPM_LICENSES FOLDER
# Builds one platform's release archive in FOLDER. `make dist` runs it.
set -euo pipefail
umask 022
export CGO_ENABLED=0 GOOS=${1%/*} GOARCH=${1#*/}
npm_licenses=$2
folder=$(cd "$3" && pwd)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
files=$stage/files

go build -trimpath -buildvcs=true -ldflags='-s -w' -o "$files/" ./cmd/gateway
install -m 644 LICENSE "$files"
packaging/go-licenses.sh | cat - "$npm_licenses" >"$files/THIRD_PARTY_LICENSES.txt"

# The name is read from the binary, so that `gateway version` cannot disagree with it.
version=$(go version -m "$files"/gateway* | awk '$1 == "mod" { print $3 }')
if [[ $version != v* ]]; then
  echo "The version comes from git, so build the archives in a clone." >&2
  exit 1
fi
name=breakwater_${version}_${GOOS}_$GOARCH

cd "$stage"
mv files "$name"
if [[ $GOOS == windows ]]; then
  zip -qr "$folder/$name.zip" "$name"
else
  tar -czf "$folder/$name.tar.gz" "$name"
fi
