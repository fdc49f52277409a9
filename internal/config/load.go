package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/internal/textfile"
)

// Load reads the config at path and reports all that is wrong with it.
//
// Even with problems it returns what it could read, so that one run can check
// the schema too; an upstream's URL may then be nil. The config is nil only if
// the file cannot be read or is not YAML.
func Load(path string, lookupEnv func(string) (string, bool)) (*Config, problem.List) {
	var problems problem.List
	root := parse(path, &problems)
	if root == nil {
		return nil, problems
	}

	c := defaults()
	c.File, c.places = path, map[string]place{}
	d := decoder{file: path, problems: &problems, places: c.places, lookupEnv: lookupEnv}
	d.created = func(value any) {
		if upstream, ok := value.(*Upstream); ok {
			upstream.Policy = c.Policy
		}
	}
	d.decode(reflect.ValueOf(c).Elem(), root, nil, "")

	checker{c, &problems}.check()
	return c, problems
}

func pathAdvice(path string, err error) string {
	for _, meant := range []string{filepath.Join(path, "gateway.yaml"), strings.TrimSuffix(path, ".yaml") + ".yml"} {
		if isFile(meant) {
			return "did you mean " + meant + "?"
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return `check the path, or start a project with "gateway import"`
	}
	return "check the path"
}

func parse(path string, problems *problem.List) *yaml.Node {
	source, err := os.ReadFile(path)
	if err != nil {
		problems.Addf(problem.Position{File: path}, "cannot read the config: %v; %s", withoutPath(err), pathAdvice(path, err))
		return nil
	}
	text, ok := textfile.Decode(path, source, problems)
	if !ok {
		return nil
	}
	documents := yaml.NewDecoder(strings.NewReader(text))
	var root yaml.Node
	for {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF):
			return &root
		case err != nil:
			ReportSyntax(path, []byte(text), err, problems)
			return nil
		case isNull(&root):
			root = *document.Content[0]
		case !isNull(document.Content[0]):
			problems.Addf(problem.Position{File: path, Line: document.Line}, `the config is one YAML document; remove this "---"`)
		}
	}
}

var (
	syntaxError    = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?(.*)`)
	variableInFlow = regexp.MustCompile(`(?m)^[^#"'\n]*[\[{][^#"'\n]*\$\{`)
	strayCharacter = regexp.MustCompile("(?m)^[ \\w:-]*(\u00a0|^```)")
)

// ReportSyntax records the YAML parser's error for a file, with its likely cause.
func ReportSyntax(path string, source []byte, err error, problems *problem.List) {
	parts := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	fix := "check the indentation (spaces, not tabs) and the quotes near this line"
	if found := variableInFlow.FindIndex(source); found != nil && strings.Contains(parts[2], "expected ','") {
		line = 1 + bytes.Count(source[:found[0]], []byte("\n"))
		fix = `inside {…} or […], put quotes around "${NAME}"`
	}
	if found := strayCharacter.FindIndex(source); found != nil {
		line = 1 + bytes.Count(source[:found[0]], []byte("\n"))
		fix = fmt.Sprintf("remove the %+q that was pasted into this line, and space it with plain spaces", strayCharacter.FindSubmatch(source)[1])
	}
	problems.Addf(problem.Position{File: path, Line: line}, "not valid YAML: %s; %s", parts[2], fix)
}

// withoutPath strips the path from a file error. A path may come from a
// variable that holds, by mistake, the private key itself.
func withoutPath(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
