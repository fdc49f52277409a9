//go:build interop

package interop

import (
	"testing"

	"github.com/breakwater-graphql/breakwater/e2e/kafkatest"
)

func TestKafka(t *testing.T) {
	b := apacheKafka(t)
	broker := kafkatest.Broker{Address: b.Address, SecureAddress: b.SecureAddress, CA: b.CA}
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		broker.Users = append(broker.Users, kafkatest.User{Mechanism: mechanism, Name: b.User, Password: b.Password})
	}
	kafkatest.Run(t, broker)
}
