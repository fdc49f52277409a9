package breakwater

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/upstreams/grpc"
)

// watchInterval is the time between looks at the files. Unlike notifications,
// looking works through symbolic links, in a container's mounts, and in folders
// that are replaced or do not exist yet.
const watchInterval = 100 * time.Millisecond

// savedFiles is the state, at one time, of the files that a config leads to.
type savedFiles struct {
	// names need not exist.
	names, globs []string
	found        map[string]fs.FileInfo
}

// surveyFiles follows a config as far as it can, since the fix for a problem may
// be to create a file.
func surveyFiles(path string, options Options) savedFiles {
	own := savedFiles{names: []string{path}}.now()
	c, _ := config.Load(path, options.LookupEnv)
	if c == nil {
		return own
	}
	all := savedFiles{names: append(c.Files(), path), globs: c.SchemaGlobs()}
	for _, u := range c.Upstreams {
		all.names = append(all.names, grpc.SourcePaths(u.Protos, u.ImportPaths)...)
	}
	all = all.now()
	maps.Copy(all.found, own.found) // if it has been saved again, so may the list have
	return all
}

func (s savedFiles) now() savedFiles {
	s.found = map[string]fs.FileInfo{}
	look := func(names []string) {
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && !info.IsDir() {
				s.found[name] = info
			}
		}
	}
	look(s.names)
	for _, pattern := range s.globs {
		matches, _ := filepath.Glob(pattern) // a bad pattern is the config's to report
		look(matches)
	}
	return s
}

func (s savedFiles) equal(other savedFiles) bool {
	return maps.EqualFunc(s.found, other.found, func(a, b fs.FileInfo) bool {
		return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
	})
}

// watchFiles reloads once the files have changed and then stayed the same for an
// interval, so that a save of several steps, or of several files, is read whole.
func (g *Gateway) watchFiles(loaded savedFiles) {
	for last := loaded; ; {
		select {
		case <-g.life.Done():
			return
		case <-time.After(watchInterval):
		}
		now := loaded.now()
		if !now.equal(loaded) && now.equal(last) {
			loaded = surveyFiles(g.initial.File, g.options)
			now = loaded
			_ = g.Reload(g.life) // which logs its problems
		}
		last = now
	}
}
