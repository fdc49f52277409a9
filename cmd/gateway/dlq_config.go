package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
	"github.com/breakwater-graphql/breakwater/internal/consumer"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// withDeadLetters opens those of the consumer that args names, or of the only one.
func withDeadLetters(path string, args []string, use func(consumer.DeadLetters) error) error {
	c, problems := config.Load(path, os.LookupEnv)
	if problems != nil {
		return problems
	}
	names := slices.Sorted(maps.Keys(c.Consumers))
	switch {
	case len(names) == 0:
		return fmt.Errorf("%s has no consumers", path)
	case len(args) == 0 && len(names) > 1:
		return fmt.Errorf("name one consumer: %s", strings.Join(names, ", "))
	case len(args) == 0:
		args = names
	case c.Consumers[args[0]] == nil:
		return fmt.Errorf("%s has no consumer %q; %s", path, args[0], problem.Suggest(args[0], names))
	}
	settings := c.Consumers[args[0]]
	cluster, err := kafka.New(c.Upstreams[settings.Upstream].KafkaOptions(errmap.Upstream{Name: settings.Upstream}, 0))
	if err != nil {
		return err
	}
	return errors.Join(use(consumer.DeadLetters{Route: consumer.Route{Topic: settings.Topic, Group: settings.Group}, Cluster: cluster}), cluster.Close())
}
