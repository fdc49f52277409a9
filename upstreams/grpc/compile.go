package grpc

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/breakwater-graphql/breakwater/internal/problem"
)

// Compile reads proto files, and reports all that is wrong with them.
//
// A relative path in protos is looked for in each of importPaths, and then in
// the working directory. An import is looked for in each of importPaths, beside
// the importing file and in the directories above it, among protos, and lastly
// among Google's standard files.
func Compile(ctx context.Context, protos, importPaths []string) (*Descriptors, problem.List) {
	return compileSources(ctx, protos, importPaths, protocompile.SourceInfoNone)
}

// CompileWithComments is [Compile], but keeps the comments that calls have no use for.
func CompileWithComments(ctx context.Context, protos, importPaths []string) (*Descriptors, problem.List) {
	return compileSources(ctx, protos, importPaths, protocompile.SourceInfoStandard)
}

func compileSources(ctx context.Context, protos, importPaths []string, info protocompile.SourceInfoMode) (*Descriptors, problem.List) {
	sources := loadSources(protos, importPaths)
	compiler := protocompile.Compiler{
		SourceInfoMode: info,
		Resolver: protocompile.WithStandardImports(protocompile.ResolverFunc(func(name string) (protocompile.SearchResult, error) {
			if found, ok := sources.parsed[name]; ok {
				return found, nil
			}
			return protocompile.SearchResult{}, fs.ErrNotExist
		})),
		Reporter: reportTo(&sources.problems),
	}
	// The compiler waits only for the files that it is given, so it gets them all.
	compiled, err := compiler.Compile(ctx, slices.Sorted(maps.Keys(sources.parsed))...)
	if ctx.Err() != nil {
		return nil, problem.List{{Message: ctx.Err().Error()}}
	}
	if len(sources.problems) > 0 {
		return nil, sources.problems
	}
	var d *Descriptors
	if err == nil {
		files := fileSet{}
		for _, file := range compiled {
			files.addWithImports(file)
		}
		d, err = files.link(protodesc.FileOptions{})
	}
	if err != nil {
		return nil, problem.List{{At: problem.Position{File: protos[0]}, Message: err.Error()}}
	}
	d.primary = map[protoreflect.FullName]bool{}
	for _, path := range sources.listed {
		if !isCompilerCopy(path) {
			services := compiled.FindFileByPath(sources.load(path)).Services()
			for i := range services.Len() {
				d.primary[services.Get(i).FullName()] = true
			}
		}
	}
	return d, nil
}

func (s fileSet) addWithImports(file protoreflect.FileDescriptor) {
	if s[file.Path()] != nil {
		return
	}
	s[file.Path()] = protoutil.ProtoFromFileDescriptor(file)
	for i := range file.Imports().Len() {
		s.addWithImports(file.Imports().Get(i).FileDescriptor)
	}
}

// reportTo lets the compiler go on after each error.
func reportTo(problems *problem.List) reporter.Reporter {
	return reporter.NewReporter(func(err reporter.ErrorWithPos) error {
		problems.Addf(positionOf(err.GetPosition()), "%v", err.Unwrap())
		return nil
	}, nil)
}

func positionOf(at ast.SourcePos) problem.Position {
	return problem.Position{File: at.Filename, Line: at.Line, Column: at.Col}
}
