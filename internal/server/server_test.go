package server

import (
	"bufio"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

func TestShutdownAnswersAConnectionThatSendsLate(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := Start(listener, http.NotFoundHandler(), Settings{Log: slog.Default()})
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for len(s.arrivals.in(http.StateNew)) == 0 {
		runtime.Gosched()
	}

	stopped := make(chan error)
	go func() { stopped <- s.Shutdown(t.Context()) }()
	<-s.done
	if _, err := io.WriteString(conn, "GET / HTTP/1.1\r\nHost: gateway\r\n\r\n"); err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatalf("the request was lost: %v", err)
	}
	response.Body.Close()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
}

func TestPanicCostsOneRequestAndFreesItsPlace(t *testing.T) {
	var log strings.Builder
	observer, err := telemetry.New(t.Context(), telemetry.Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	h := New(Options{Traffic: new(Traffic),
		Concurrency: 1, Telemetry: observer, Pages: http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("private") })})
	for range 2 {
		w := httptest.NewRecorder()
		h.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		if body := w.Body.String(); w.Code != http.StatusInternalServerError || !strings.Contains(body, `"INTERNAL"`) || strings.Contains(body, "private") {
			t.Errorf("got %d %s", w.Code, body)
		}
	}
	if !strings.Contains(log.String(), "panic: private") {
		t.Errorf("logged %s", &log)
	}
}
