package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

const deadRecords = 10_000

func (c *cluster) deadLetters(ctx context.Context) error {
	printHeading(fmt.Sprint("keys of ", deadRecords, " dead letters"), "from start until all are moved", "dlq list", "dlq replay")
	return errors.Join(c.buryAndReplay(ctx, deadRecords), c.buryAndReplay(ctx, 1))
}

func (c *cluster) buryAndReplay(ctx context.Context, keys int) error {
	topic, err := c.newTopic(ctx)
	if err != nil {
		return err
	}
	if err := c.produce(ctx, topic, toJSON(object{"posts": shortList()[0].Body}), deadRecords, keys); err != nil {
		return err
	}
	group, began := rand.Text(), time.Now()
	g, err := c.startConsumer(ctx, overREST, c.idleBlog, topic, group)
	if err != nil {
		return err
	}
	defer g.stop()
	if err := c.awaitCommitted(ctx, group, deadRecords); err != nil {
		return err
	}
	moving := time.Since(began)
	// Its folder has the config, but it must not take up what is sent back.
	if err := g.command.Process.Kill(); err != nil {
		return err
	}
	listing, errList := c.timeDLQ(ctx, g.folder, "list")
	replaying, errReplay := c.timeDLQ(ctx, g.folder, "replay")
	written, errWritten := c.written(ctx, topic)
	if err := errors.Join(errList, errReplay, errWritten); err != nil {
		return err
	}
	if written != 2*deadRecords {
		return fmt.Errorf("%d records were sent back", written-deadRecords)
	}
	printRow(keys, moving, listing, replaying)
	return nil
}

// timeDLQ times a command, from its start to its exit, which must report every record.
func (c *cluster) timeDLQ(ctx context.Context, folder, command string) (time.Duration, error) {
	began := time.Now()
	//nolint:gosec // The user names the binary.
	output, err := exec.CommandContext(ctx, "taskset", "-c", gatewayCore, c.binary, "dlq", command, "-c", filepath.Join(folder, configFile)).CombinedOutput()
	if err != nil || !bytes.Contains(output, fmt.Append(nil, deadRecords, " records")) {
		return 0, errors.Join(err, fmt.Errorf("dlq %s ended with: %s", command, output[max(len(output)-400, 0):]))
	}
	return time.Since(began), nil
}
