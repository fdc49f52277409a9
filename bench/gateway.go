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

// listening fits the JSON log of serve and the text log of dev.
var listening = regexp.MustCompile(`(?s)(?:serving admin\W+address\W+([\d.:]+).*)?listening\W+address\W+([\d.:]+)[^\d.:]`)

// startGateway serves l's files, one of which is configFile, less its addresses.
func (b *bench) startGateway(ctx context.Context, l launch) (*gateway, error) {
	return b.startGatewayAs(ctx, "serve", l)
}

func (b *bench) startGatewayAs(ctx context.Context, command string, l launch) (*gateway, error) {
	l.files[configFile] += "\nlisten: " + anyLoopbackPort
	if l.admin {
		l.files[configFile] += "\nadmin: " + anyLoopbackPort
	}
	p, addresses, err := b.startListening(ctx, l, command)
	if err != nil {
		return nil, err
	}
	g := newGateway(p, addresses[2])
	g.adminURL = "http://" + addresses[1]
	return g, nil
}

// startListening runs the binary, and returns the match of listening in its log.
func (b *bench) startListening(ctx context.Context, l launch, args ...string) (p *process, addresses []string, _ error) {
	binary, err := filepath.Abs(b.binary)
	if err != nil {
		return nil, nil, err
	}
	p, err = l.start(ctx, append([]string{binary}, args...), func(log string) bool {
		addresses = listening.FindStringSubmatch(log)
		return addresses != nil
	})
	return p, addresses, err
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
