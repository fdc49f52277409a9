#!/usr/bin/env bash
# Prints the licenses and notices of the npm files in the binary. GraphiQL's
# bundle holds its dependencies, so all of those are listed.
set -euo pipefail
shopt -s nullglob nocaseglob

cat packaging/npm-notes.txt

for project in . packaging; do
  npm ls --prefix "$project" --omit=dev --all --parseable --no-update-notifier | tail -n +2
done | while read -r dir; do
  package=${dir##*/node_modules/}
  files=("$dir"/{licen[cs]e,notice,copyright}*)
  if ((${#files[@]} == 0)) && ! grep -qF "$package" packaging/npm-notes.txt; then
    echo "$package has no license file: give its terms in packaging/npm-notes.txt." >&2
    exit 1
  fi
  for file in ${files[@]+"${files[@]}"}; do
    printf '\n======== %s: %s ========\n\n' "$package" "${file##*/}"
    cat "$file"
  done
done
