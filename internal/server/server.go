package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

// silenceGrace is how long a connection may take to begin its first request,
// once no more are accepted. Browsers open spare ones that they never use.
const silenceGrace = time.Second

// Settings say how connections are served.
type Settings struct {
	// TLS is nil for plain HTTP.
	TLS                                      *tls.Config
	MaxHeaderSize                            int
	HeaderTimeout, WriteTimeout, IdleTimeout time.Duration
	Log                                      *slog.Logger
}

// Server serves one listener.
type Server struct {
	http     *http.Server
	listener net.Listener
	arrivals *arrivals
	// done is closed when no more connections are accepted, and err says why.
	done chan struct{}
	err  error
}

// Start serves handler on listener, until [Server.Shutdown] or [Server.Close].
func Start(listener net.Listener, handler http.Handler, settings Settings) *Server {
	s := &Server{listener: listener, arrivals: &arrivals{states: map[net.Conn]http.ConnState{}}, done: make(chan struct{})}
	s.http = &http.Server{
		Handler:           handler,
		TLSConfig:         settings.TLS,
		MaxHeaderBytes:    settings.MaxHeaderSize,
		ReadHeaderTimeout: settings.HeaderTimeout,
		WriteTimeout:      settings.WriteTimeout,
		IdleTimeout:       settings.IdleTimeout,
		HTTP2:             &http.HTTP2Config{WriteByteTimeout: settings.WriteTimeout},
		ConnState:         s.arrivals.track,
		ErrorLog:          log.New(connectionLog{settings.Log}, "", 0),
	}
	go func() {
		defer close(s.done)
		if settings.TLS != nil {
			s.err = s.http.ServeTLS(listener, "", "")
		} else {
			s.err = s.http.Serve(listener)
		}
	}()
	return s
}

// Wait returns nil when ctx ends, or an error if the listener fails first.
func (s *Server) Wait(ctx context.Context) error {
	select {
	case <-s.done:
		return fmt.Errorf("accept connections: %w", s.err)
	case <-ctx.Done():
		return nil
	}
}

// Shutdown stops accepting, closes idle connections, and waits for the requests
// in flight until ctx ends.
//
// http.Server.Shutdown comes last, because it drops any request that it reads
// from then on, even the first of a connection that it has just accepted.
func (s *Server) Shutdown(ctx context.Context) error {
	quiesce(s.listener)
	_ = s.listener.Close() // it fails only if it is closed already
	<-s.done

	grace, cancel := context.WithTimeout(ctx, silenceGrace)
	defer cancel()
	s.arrivals.await(grace, http.StateNew)
	s.arrivals.closeSilent()
	s.http.SetKeepAlivesEnabled(false)
	s.arrivals.await(ctx, http.StateActive)
	if err := s.http.Shutdown(ctx); err != nil {
		return errors.Join(err, s.Close())
	}
	return nil
}

// Close drops every connection at once.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.done
	return err
}

// connectionLog gives net/http's complaints one message, so that they are sampled together.
type connectionLog struct{ log *slog.Logger }

func (c connectionLog) Write(line []byte) (int, error) {
	c.log.Warn("connection failed", "cause", strings.TrimSpace(string(line)))
	return len(line), nil
}
