package kafkatest

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/breakwater-graphql/breakwater/e2e/harness"
)

func signingIn(s *scene) {
	const wrongPassword = "not-the-password"
	user, address := s.broker.Users[0], s.broker.SecureAddress
	s.createSecurely()
	config, schema := unhurried+"upstreams:\n", `type Query { ping: Boolean @rest(upstream: "stock", path: "/ping") }`+"\ntype Mutation {\n"
	add := func(name, scheme, tls string, u User) {
		config += fmt.Sprintf("  %s: {url: '%s://%s', %s auth: {sasl: {mechanism: %s, username: %s, password: %s}}}\n", name, scheme, address, tls, u.Mechanism, u.Name, u.Password)
		schema += fmt.Sprintf("%s: Boolean @publish(upstream: %[1]q, topic: %q)\n", name, s.topic)
	}
	var mechanisms []string
	for i, u := range s.broker.Users {
		mechanisms = append(mechanisms, u.Mechanism)
		add(fmt.Sprint("right", i), "kafkas", "tls: {ca: ca.pem},", u)
		add(fmt.Sprint("wrong", i), "kafka", "tls: {ca: ca.pem},", User{u.Mechanism, u.Name, wrongPassword})
	}
	s.want("mechanisms", slices.Sorted(slices.Values(mechanisms)), []string{"plain", "scram-sha-256", "scram-sha-512"})
	add("byKey", "kafka", "tls: {ca: ca.pem},", user)
	add("untrusted", "kafkas", "", user)
	g := harness.Start(s, harness.Project{Config: config + "  stock: {url: '" + s.stock.URL + "'}", Schema: schema + "}", Files: map[string]string{"ca.pem": s.broker.CA}})

	g.Query(s, `mutation { right0 right1 right2 byKey }`).Want(`{"right0":true,"right1":true,"right2":true,"byKey":true}`)
	var answers []string
	for _, field := range []string{"wrong0", "wrong1", "wrong2", "untrusted"} {
		refused := g.Query(s, "mutation { sent: "+field+" }")
		refused.Want(`{"sent":null}`, `{"outcomeUnknown":null,"upstream":"`+field+`"}`)
		if answers = append(answers, refused.Body); field != "untrusted" && !s.broker.HangsUpOnStrangers {
			refused.Want(`{"sent":null}`, `{"code":"UPSTREAM_AUTH_FAILED","retryable":false}`)
		}
	}
	g.Stop()
	seen := strings.Join(answers, "\n") + g.Log()
	s.wantText(seen, "certificate")
	for _, u := range append(s.broker.Users, User{Password: wrongPassword}) {
		if strings.Contains(seen, u.Password) {
			s.Errorf("a password is in %s", seen)
		}
	}
}

func (s *scene) createSecurely() {
	user := s.broker.Users[slices.IndexFunc(s.broker.Users, func(u User) bool { return u.Mechanism == "plain" })]
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(s.broker.CA))
	s.admin = kadm.NewClient(s.connect(kgo.SeedBrokers(s.broker.SecureAddress), kgo.DialTLSConfig(&tls.Config{RootCAs: roots}),
		kgo.SASL(plain.Auth{User: user.Name, Pass: user.Password}.AsMechanism())))
	s.create(1, nil, "")
}
