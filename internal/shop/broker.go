package shop

import (
	"context"
	"net"

	"github.com/twmb/franz-go/pkg/kfake"
)

// serveBroker is a Kafka broker that keeps its records in memory. It tells
// clients to come back to the listener's own address.
func serveBroker(ctx context.Context, listener net.Listener) error {
	cluster, err := kfake.NewCluster(
		kfake.NumBrokers(1),
		kfake.ListenFn(func(string, string) (net.Listener, error) { return listener, nil }),
		kfake.SeedTopics(1, Topics()...),
	)
	if err != nil {
		return err
	}
	defer cluster.Close()
	<-ctx.Done()
	return nil
}

// Topics lists those that the example's gateway.yaml and schema need.
func Topics() []string {
	return []string{"orders", "orders.retry.2s", "orders.retry.5s", "orders.DLQ", "completions"}
}
