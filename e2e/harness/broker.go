package harness

import "testing"

// StartShopBroker starts the shop's Kafka broker, and returns its address.
func StartShopBroker(t testing.TB) string {
	t.Helper()
	return StartProcess(t, Command(t, "demo", "service", "events", "--listen", "127.0.0.1:0")).Address()
}
