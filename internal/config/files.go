package config

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func (c checker) folder() string { return filepath.Dir(c.config.File) }

// join resolves a path that is written relative to folder.
func join(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// file resolves the optional path of a file, which must then exist.
func (c checker) file(path keyPath, name string) string {
	if name == "" {
		return ""
	}
	name = join(c.folder(), name)
	if !isFile(name) {
		c.missing(path, "file")
	}
	return name
}

func (c checker) missing(path keyPath, what string) {
	written := c.written(path)
	if strings.Contains(written, "-----BEGIN") {
		c.fault(path, "holds PEM text; save it in a file and give the path")
		return
	}
	c.fault(path, "no %s %q; paths are relative to the folder of this config", what, written)
}

// globQuoter keeps the name of the config's own folder from acting as a pattern.
var globQuoter = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

func (c checker) findSchema() {
	if len(c.config.Schema) == 0 {
		c.fault(keyPath{"schema"}, `is required; add "schema: schema.graphql"`)
	}
	var files []string
	for i, pattern := range c.config.Schema {
		files = append(files, c.glob(keyPath{"schema", strconv.Itoa(i)}, pattern)...)
	}
	slices.Sort(files)
	c.config.Schema = slices.Compact(files)
}

func (c checker) glob(path keyPath, pattern string) []string {
	glob := join(globQuoter.Replace(c.folder()), pattern)
	c.config.schemaGlobs = append(c.config.schemaGlobs, glob)
	if name := join(c.folder(), pattern); isFile(name) {
		return []string{name}
	}
	// Glob would read ** as *, and miss files without a word.
	if strings.Contains(pattern, "**") {
		c.fault(path, "** is not supported; list a pattern for each depth, like [*.graphql, '*/*.graphql']")
		return nil
	}
	matches, err := filepath.Glob(glob)
	if err != nil {
		c.fault(path, "%q is not a valid pattern; check its brackets", c.written(path))
		return nil
	}
	matches = slices.DeleteFunc(matches, func(name string) bool { return !isFile(name) })
	if len(matches) == 0 {
		c.missing(path, "file matches")
	}
	return matches
}
