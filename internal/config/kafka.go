package config

import (
	"errors"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/problem"
	"github.com/breakwater-graphql/breakwater/schema"
	"github.com/breakwater-graphql/breakwater/upstreams/kafka"
)

// SASL is how the gateway signs in to a Kafka cluster.
type SASL struct {
	Mechanism string `yaml:"mechanism" choices:"plain scram-sha-256 scram-sha-512"`
	Username  string `yaml:"username"`
	Password  string `yaml:"password"`
}

// Consumer runs an operation for each record of a topic.
type Consumer struct {
	Upstream string `yaml:"upstream"`
	Topic    string `yaml:"topic"`
	Group    string `yaml:"group"`
	// Operation is the path of a file.
	Operation   string          `yaml:"operation"`
	RetryTopics []time.Duration `yaml:"retry_topics"`
}

// IsKafka reports whether the upstream is a Kafka cluster.
func (u *Upstream) IsKafka() bool { return u.hasScheme("kafka", "kafkas") }

// KafkaOptions describes a Kafka upstream to its client.
func (u *Upstream) KafkaOptions(classifier errmap.Upstream, maxBacklog int) kafka.Options {
	options := kafka.Options{Brokers: strings.Split(u.URL.Host, ","), TLS: u.TLSConfig(), Errors: classifier, MaxBacklog: maxBacklog}
	if sasl := u.Auth.SASL; sasl != nil {
		options.Mechanism, options.Username, options.Password = sasl.Mechanism, sasl.Username, sasl.Password
	}
	return options
}

// parseBrokers takes a list of addresses where a URL has just one.
func parseBrokers(scheme, brokers string) (*url.URL, error) {
	brokers = strings.TrimSuffix(strings.ReplaceAll(brokers, " ", ""), "/")
	for broker := range strings.SplitSeq(brokers, ",") {
		if host, port, err := net.SplitHostPort(broker); err != nil || host == "" || !isPort(port) || strings.ContainsAny(host, "@/") {
			return nil, errors.New("is not a list of brokers; write it like kafka://a.internal:9092,b.internal:9092, with any credentials under auth.sasl")
		}
	}
	return &url.URL{Scheme: scheme, Host: brokers}, nil
}

func (c checker) checkKafka(path keyPath, u *Upstream) {
	if sasl := u.Auth.SASL; sasl != nil && !u.IsKafka() && u.URL != nil {
		c.fault(path.child("auth", "sasl"), "is only for Kafka; remove it")
	} else if sasl != nil {
		c.require(path.child("auth", "sasl"), "mechanism", sasl.Mechanism, "username", sasl.Username, "password", sasl.Password)
	}
	for _, key := range []keyPath{{"protos"}, {"import_paths"}, {"descriptor_set"}, {"cookies"}, {"headers", "return"}, {"auth", "oauth2"}} {
		if u.IsKafka() && c.has(path.child(key...)) {
			c.fault(path.child(key...), "is not for Kafka; remove it")
		}
	}
}

// require takes each key, and then its value.
func (c checker) require(path keyPath, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" {
			c.fault(path.child(pair[0]), "is required")
		}
	}
}

func (c checker) checkConsumers() {
	readers := map[[3]string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.config.Consumers)) {
		path, consumer := keyPath{"consumers", name}, c.config.Consumers[name]
		c.require(path, "upstream", consumer.Upstream, "topic", consumer.Topic, "group", consumer.Group, "operation", consumer.Operation)
		consumer.Operation = c.file(path.child("operation"), consumer.Operation)
		switch u := c.config.Upstreams[consumer.Upstream]; {
		case u == nil && consumer.Upstream != "":
			c.fault(path.child("upstream"), "the config has no such upstream; %s", problem.Suggest(consumer.Upstream, slices.Collect(maps.Keys(c.config.Upstreams))))
		case u != nil && u.URL != nil && !u.IsKafka():
			c.fault(path.child("upstream"), "%s is not a Kafka upstream; name one whose url begins with kafka://", u.Name)
		}
		if consumer.Topic != "" && !schema.IsTopicName(consumer.Topic) {
			c.fault(path.child("topic"), `is not a topic's name, which has letters, digits, ".", "_" and "-"`)
		}
		for i, delay := range consumer.RetryTopics {
			if delay%time.Millisecond != 0 || slices.Index(consumer.RetryTopics, delay) < i {
				c.fault(path.child("retry_topics", strconv.Itoa(i)), "names a topic, so it must be whole milliseconds and differ from the others")
			}
		}
		reader := [3]string{consumer.Upstream, consumer.Topic, consumer.Group}
		if other := readers[reader]; other != "" && consumer.Group != "" {
			c.fault(path.child("group"), "%s reads this topic in this group, so each would miss the other's records; use another group", other)
		}
		readers[reader] = name
	}
}
