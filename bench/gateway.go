package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
)

// gateway is a running gateway, ours or a peer.
type gateway struct {
	*process
	url, adminURL string
	client        *http.Client
	// header is sent with every request.
	header http.Header
}

func newGateway(p *process, address string) *gateway {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxInFlight}, Timeout: patience}
	return &gateway{process: p, url: "http://" + address + "/graphql", client: client}
}

const configFile = "gateway.yaml"

var listening = regexp.MustCompile(`(?s)(?:"serving admin","address":"(.+?)".*)?"listening","address":"(.+?)"`)

// startGateway serves l's files, one of which is configFile, less its addresses.
func (b *bench) startGateway(ctx context.Context, l launch) (*gateway, error) {
	binary, err := filepath.Abs(b.binary)
	if err != nil {
		return nil, err
	}
	l.files[configFile] += "\nlisten: " + anyLoopbackPort
	if l.admin {
		l.files[configFile] += "\nadmin: " + anyLoopbackPort
	}
	var addresses []string
	p, err := l.start(ctx, []string{binary, "serve"}, func(log string) bool {
		addresses = listening.FindStringSubmatch(log)
		return addresses != nil
	})
	if err != nil {
		return nil, err
	}
	g := newGateway(p, addresses[2])
	g.adminURL = "http://" + addresses[1]
	return g, nil
}

func (g *gateway) stop() {
	g.client.CloseIdleConnections()
	g.process.stop()
}

func (g *gateway) readAdmin(path string) ([]byte, error) {
	// A profile takes longer than a client's patience.
	response, err := (&http.Client{Transport: g.client.Transport, Timeout: maxRun + patience}).Get(g.adminURL + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(path + ": " + response.Status)
	}
	return io.ReadAll(response.Body)
}

var goroutinesLine = regexp.MustCompile(`(?m)^go_goroutines (\d+)`)

func (g *gateway) goroutines() (int, error) {
	metrics, err := g.readAdmin("/metrics")
	if err != nil {
		return 0, err
	}
	return findNumber(goroutinesLine, metrics)
}

func findNumber(pattern *regexp.Regexp, text []byte) (int, error) {
	match := pattern.FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("found no line like %s", pattern)
	}
	return strconv.Atoi(string(match[1]))
}
