package main

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/breakwater-graphql/breakwater"
)

// BenchmarkParallel shows what a second core gives: with -cpu 1,2, the goal is
// 1.7 × the requests a second. The upstream is in this process, so that it too
// is held to that many cores.
func BenchmarkParallel(b *testing.B) {
	for _, w := range []workload{smallWorkload(), joinWorkload("posts", shortList())} {
		for _, p := range protocols() {
			b.Run(w.name+"/"+p.lower(), func(b *testing.B) { benchmarkParallel(b, pairing{w, p}) })
		}
	}
}

func benchmarkParallel(b *testing.B, p pairing) {
	defer runtime.KeepAlive(make([]byte, 16<<20)) // The heap floor of the binary, and one for the upstream.
	handler, body := loadGateway(b, p), p.body()
	ask := func(answer *bytes.Buffer) []byte {
		answer.Reset()
		request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, "/graphql", bytes.NewReader(body)) // The URL is valid.
		request.Header.Set("Content-Type", "application/json")
		handler.ServeHTTP(&httptest.ResponseRecorder{Body: answer}, request)
		return answer.Bytes()
	}
	want := ask(&bytes.Buffer{})
	if err := p.checkAnswer(want, 0); err != nil {
		b.Fatal(err)
	}
	b.SetParallelism(16)
	b.ReportAllocs()
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for answer := (&bytes.Buffer{}); pb.Next(); {
			if got := ask(answer); !bytes.Equal(got, want) {
				b.Errorf("wrong answer: %.400s", got)
			}
		}
	})
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "requests/s")
}

func loadGateway(b *testing.B, p pairing) http.Handler {
	upstream, err := startBlog(b.Context(), p)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(upstream.stop)
	folder := b.TempDir()
	if err := writeFiles(folder, ourFiles(p, upstream)); err != nil {
		b.Fatal(err)
	}
	g, err := breakwater.Load(b.Context(), filepath.Join(folder, configFile), breakwater.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { g.Close() })
	return g
}
