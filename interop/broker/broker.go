// Package broker runs one Apache Kafka node on loopback, for tests and
// benchmarks. It needs Java 17 or later, and the jars from `make bin/kafka`.
package broker

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
)

var (
	//go:embed server.properties
	properties string
	//go:embed run.sh
	script string
)

// Broker is a running node. It creates no topic unless it is asked to.
type Broker struct {
	// Address is the host:port of the plaintext listener.
	Address string
	// SecureAddress is that of the listener that wants TLS and SASL.
	SecureAddress string
	// CA is the authority, in PEM, of the certificate at SecureAddress.
	CA string
	// User and Password sign in by PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512.
	User, Password string

	lifeline io.Closer
	exited   chan struct{}
	log      bytes.Buffer
}

// Start runs a node from the folder of jars, and returns once it serves groups.
// The node ends with [Broker.Stop], or else with this process, however that ends.
func Start(ctx context.Context, jars string) (*Broker, error) {
	jars, err := filepath.Abs(jars)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(jars); err != nil {
		return nil, fmt.Errorf("run `make bin/kafka` to fetch Kafka: %w", err)
	}
	folder, err := os.MkdirTemp("", "breakwater-kafka-")
	if err != nil {
		return nil, err
	}
	b := &Broker{User: "gateway", Password: rand.Text(), exited: make(chan struct{})}
	if err := b.launch(folder, jars); err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	if err := b.awaitReady(ctx); err != nil {
		b.Stop()
		return nil, fmt.Errorf("starting Kafka: %w\n%s", err, &b.log)
	}
	return b, nil
}

// Stop kills the node, and removes its data.
func (b *Broker) Stop() {
	b.lifeline.Close()
	<-b.exited
}

func (b *Broker) launch(folder, jars string) (err error) {
	if err := b.configure(folder); err != nil {
		return err
	}
	account := fmt.Sprintf("=[name=%s,password=%s]", b.User, b.Password)
	cmd := exec.Command("sh", "-c", script, "kafka", folder, "--cluster-id", rand.Text()[:22],
		"--add-scram", "SCRAM-SHA-256"+account, "--add-scram", "SCRAM-SHA-512"+account)
	cmd.Env = append(cmd.Environ(), "CLASSPATH="+filepath.Join(jars, "*"))
	cmd.Stdout, cmd.Stderr = &b.log, &b.log
	if b.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_ = cmd.Wait() // It never ends well: the log says why.
		close(b.exited)
	}()
	return nil
}

func (b *Broker) configure(folder string) error {
	var controller string
	if err := pickAddresses(&b.Address, &b.SecureAddress, &controller); err != nil {
		return err
	}
	cert, key, err := selfSigned()
	if err != nil {
		return err
	}
	b.CA = cert
	values := map[string]string{
		"plaintext": b.Address, "secure": b.SecureAddress, "controller": controller, "user": b.User, "password": b.Password,
	}
	settings := os.Expand(properties, func(name string) string { return values[name] })
	return errors.Join(
		os.WriteFile(filepath.Join(folder, "keystore.pem"), []byte(key+cert), 0o600),
		os.WriteFile(filepath.Join(folder, "server.properties"), []byte(settings), 0o600),
	)
}

// pickAddresses sets each address to a different free port.
func pickAddresses(addresses ...*string) error {
	for _, address := range addresses {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer listener.Close()
		*address = listener.Addr().String()
	}
	return nil
}

// awaitReady asks for a group's offsets, which also has the node make the topic
// that holds them before any test or measurement would wait for that.
func (b *Broker) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	go func() {
		select {
		case <-b.exited:
			cancel()
		case <-ctx.Done():
		}
	}()
	admin, err := b.Admin()
	if err != nil {
		return err
	}
	defer admin.Close()
	return retry(ctx, func() error {
		if _, err := admin.FetchOffsets(ctx, "ready"); !errors.Is(err, kerr.GroupIDNotFound) {
			return err
		}
		return nil
	})
}

// retry tries until it succeeds, or returns the last error once ctx ends.
func retry(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}
