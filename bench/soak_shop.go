package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	example "github.com/breakwater-graphql/breakwater/examples/shop"
	"github.com/breakwater-graphql/breakwater/internal/shop"
)

const soakSchema = `
extend type Query { relayed(id: ID!): Relayed @graphql(upstream: "relay", field: "order") }
type Relayed { total: Float  city: String }
extend type Mutation { poison: Boolean @publish(upstream: "events", topic: "orders", value: {input: "no order"}) }`

// soakShop is the demo's shop with a process for each part.
type soakShop struct {
	*bench
	services map[string]*soakService
	// relay is the GraphQL upstream: one more gateway in front of the same services.
	relay    *gateway
	gateways []*soaked
}

type soakService struct {
	*process
	shop.Service
}

// soaked is a gateway under test, named by its command.
type soaked struct {
	*gateway
	name, config string
}

func (b *bench) startSoakShop(ctx context.Context) (_ *soakShop, err error) {
	s := &soakShop{bench: b, services: map[string]*soakService{}}
	defer func() {
		if err != nil {
			s.stop()
		}
	}()
	files := map[string]string{}
	names, err := fs.Glob(example.Files, "*")
	for _, name := range names {
		text, errRead := example.Files.ReadFile(name)
		files[name], err = string(text), errors.Join(err, errRead)
	}
	if err != nil {
		return nil, err
	}
	for _, service := range shop.Services() {
		reference := service.Reference()
		service.Address = anyLoopbackPort
		if err := s.startService(ctx, service); err != nil {
			return nil, err
		}
		files[configFile] = strings.Replace(files[configFile], reference, service.Scheme+"://"+s.services[service.Name].Address, 1)
	}
	config := files[configFile]
	if s.relay, err = b.startGateway(ctx, launch{files: files}); err != nil {
		return nil, err
	}
	files["schema.graphql"] += soakSchema
	for _, command := range []string{"serve", "dev"} {
		files[configFile] = config + fmt.Sprintf("  relay: {url: %q}\nsubgraph: true", s.relay.url)
		g, err := b.startGatewayAs(ctx, command, launch{files: files, admin: true})
		if err != nil {
			return nil, err
		}
		g.client.Timeout = 0 // Each visit has its own.
		s.gateways = append(s.gateways, &soaked{g, command, files[configFile]})
	}
	return s, nil
}

func (s *soakShop) startService(ctx context.Context, service shop.Service) error {
	p, addresses, err := s.startListening(ctx, launch{}, "demo", "service", service.Name, "--listen", service.Address)
	if err != nil {
		return err
	}
	service.Address = addresses[2]
	s.services[service.Name] = &soakService{p, service}
	return nil
}

func (s *soakShop) stop() {
	for _, g := range s.gateways {
		g.stop()
	}
	if s.relay != nil {
		s.relay.stop()
	}
	for _, service := range s.services {
		service.stop()
	}
}

// makeTrouble is over by the middle of the minute, so that the breakers can close
// and the cache of plans, which a reload empties, can fill.
func (s *soakShop) makeTrouble(ctx context.Context, start time.Time, minute int) error {
	// A change to an upstream's errors or headers replaces its connections.
	changed := func(config string) string {
		for _, name := range []string{"orders", "reviews", "inventory", "customers"} {
			config = strings.Replace(config, "\n  "+name+":\n", fmt.Sprintf("\n  %s:\n    headers: {set: {user-agent: soak-%d}}\n", name, minute), 1)
		}
		return config
	}
	// This one connects to a new upstream before it finds its problem.
	broken := func(config string) string { return strings.Replace(config, "  relay:", "  renamed:", 1) }
	steps := []func() error{
		func() error { return s.reload(ctx, func(config string) string { return config }, "reloaded") },
		func() error { return s.reload(ctx, broken, "not reloaded") },
		func() error { return s.reload(ctx, changed, "reloaded") },
		func() error { return s.kill(ctx, "inventory") }, // which also restocks it
		func() error { return s.kill(ctx, []string{"orders", "reviews", "customers"}[minute%3]) },
		func() error { return s.freeze(ctx, shop.Services()[minute%len(s.services)].Name) },
	}
	for i, step := range steps {
		if err := sleepUntil(ctx, start.Add(time.Duration(i)*4*time.Second)); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

const troubleLength = 3 * time.Second

func (s *soakShop) kill(ctx context.Context, name string) error {
	s.services[name].stop()
	if err := sleepUntil(ctx, time.Now().Add(troubleLength)); err != nil {
		return err
	}
	// The service outlives this minute's context, and stop ends it.
	return s.startService(context.WithoutCancel(ctx), s.services[name].Service)
}

func (s *soakShop) freeze(ctx context.Context, name string) error {
	p := s.services[name].command.Process
	return errors.Join(p.Signal(syscall.SIGSTOP), sleepUntil(ctx, time.Now().Add(troubleLength)), p.Signal(syscall.SIGCONT))
}

// reload edits each gateway's config, and waits for the outcome in its log.
func (s *soakShop) reload(ctx context.Context, edit func(string) string, outcome string) error {
	for _, g := range s.gateways {
		count := func() int {
			log, _ := os.ReadFile(filepath.Join(g.folder, "log")) // If it is gone, the wait fails.
			return strings.Count(string(log), `"`+outcome+`"`) + strings.Count(string(log), "msg="+outcome)
		}
		before := count()
		err := writeFiles(g.folder, map[string]string{configFile: edit(g.config)})
		if g.name == "serve" { // dev watches its files
			err = errors.Join(err, g.command.Process.Signal(syscall.SIGHUP))
		}
		if err := errors.Join(err, await(ctx, g.name+" to log "+outcome, 100*time.Millisecond, func() bool { return count() > before })); err != nil {
			return err
		}
	}
	return nil
}

// checkConsumer fails unless orders were completed and poison was set aside.
func (s *soakShop) checkConsumer(ctx context.Context) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(s.services["events"].Address))
	if err != nil {
		return err
	}
	defer client.Close()
	c := cluster{admin: kadm.NewClient(client)}
	fmt.Println()
	for _, topic := range shop.Topics() {
		n, err := c.written(ctx, topic)
		if err != nil {
			return err
		}
		fmt.Printf("%s has %d records\n", topic, n)
		if n == 0 && !strings.Contains(topic, ".retry.") {
			return fmt.Errorf("nothing reached the topic %s", topic)
		}
	}
	return nil
}
