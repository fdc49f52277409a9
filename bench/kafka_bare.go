package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protowire"
)

const bareConsumerName = "bare-consumer"

// newBareConsumerCommand is what a team would write in place of a gateway's
// consumer. It is a process of its own, so that its CPU time can be told apart.
func newBareConsumerCommand() *cobra.Command {
	return &cobra.Command{
		Use: bareConsumerName + " BROKER TOPIC GROUP PROTOCOL ADDRESS", Hidden: true, Args: cobra.ExactArgs(5),
		RunE: func(c *cobra.Command, args []string) error {
			connect := importOverREST
			if protocol(args[3]) == overGRPC {
				connect = importOverGRPC
			}
			call, err := connect(args[4])
			if err != nil {
				return err
			}
			client, err := kgo.NewClient(kgo.SeedBrokers(args[0]), kgo.ConsumeTopics(args[1]), kgo.ConsumerGroup(args[2]),
				kgo.AutoCommitMarks(), kgo.AutoCommitInterval(250*time.Millisecond), kgo.DisableClientMetrics())
			if err != nil {
				return err
			}
			defer client.Close()
			return consumeBare(c.Context(), client, call)
		},
	}
}

// importer makes the call for one record.
type importer func(ctx context.Context, id string, value []byte) error

// consumeBare gives each partition a goroutine, which takes its records in order.
func consumeBare(ctx context.Context, client *kgo.Client, call importer) error {
	workers, ctx := errgroup.WithContext(ctx)
	queues := generate(partitions, func(int) chan []*kgo.Record { return make(chan []*kgo.Record, 4) })
	for _, queue := range queues {
		workers.Go(func() error {
			for records := range queue {
				for _, r := range records {
					attempt, cancel := context.WithTimeout(ctx, 3*time.Second)
					err := call(attempt, fmt.Sprintf("%s-%d-%d", r.Topic, r.Partition, r.Offset), r.Value)
					if cancel(); err != nil {
						return err
					}
				}
				client.MarkCommitRecords(records...)
			}
			return nil
		})
	}
	for ctx.Err() == nil {
		client.PollFetches(ctx).EachPartition(func(p kgo.FetchTopicPartition) {
			if len(p.Records) > 0 {
				select {
				case queues[p.Partition] <- p.Records:
				case <-ctx.Done():
				}
			}
		})
	}
	for _, queue := range queues {
		close(queue)
	}
	return workers.Wait()
}

// importOverREST sends each value on unread, which is the least that any consumer could do.
func importOverREST(address string) (importer, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: partitions}}
	return func(ctx context.Context, id string, value []byte) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/imports", bytes.NewReader(value))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Idempotency-Key": {id}}
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return errors.New(response.Status)
		}
		_, err = io.Copy(io.Discard, response.Body)
		return err
	}, nil
}

func importOverGRPC(address string) (importer, error) {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	return func(ctx context.Context, id string, value []byte) error {
		var list struct{ Posts []post }
		if err := json.Unmarshal(value, &list); err != nil {
			return err
		}
		var reply []byte
		ctx = metadata.AppendToOutgoingContext(ctx, "idempotency-key", id)
		return conn.Invoke(ctx, "/blog.Blog/ImportPosts", encodePosts(list.Posts, len(value)), &reply, grpc.ForceCodecV2(rawCodec{}))
	}, err
}

// encodePosts writes a PostList, as generated code would.
func encodePosts(posts []post, room int) []byte {
	list := make([]byte, 0, room)
	var one []byte
	for _, p := range posts {
		one = protowire.AppendVarint(protowire.AppendTag(one[:0], 1, protowire.VarintType), uint64(p.ID))
		one = protowire.AppendVarint(protowire.AppendTag(one, 2, protowire.VarintType), uint64(p.UserID))
		one = protowire.AppendString(protowire.AppendTag(one, 3, protowire.BytesType), p.Title)
		one = protowire.AppendString(protowire.AppendTag(one, 4, protowire.BytesType), p.Body)
		list = firstField(list, one)
	}
	return list
}
