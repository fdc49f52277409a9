package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

//go:embed load.lua
var loadScript string

// maxRun bounds one run of wrk.
const maxRun = time.Minute

// cost is what one request took, on average over a run.
type cost struct {
	cpuMicroseconds float64
	// bytes includes the response's header.
	bytes        int
	calls, spans float64
	median       time.Duration
	// interference is the share of the gateway's core that other processes took.
	interference percent
	peakMiB      int
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.0f%%", 100*p) }

const interferenceNote = "Run a row again if other processes took over 10% of the gateway's core.\n\n"

// trial is one workload on one new gateway.
type trial struct {
	*gateway
	workload workload
	blog     *blog
	// serial is above every number that has stood for serialMarker.
	serial int
}

// measure checks the answer, warms up, takes the run with the median CPU cost,
// and checks the answer again.
func (b *bench) measure(ctx context.Context, t *trial) (c cost, err error) {
	if err := t.check(ctx, t.workload.checkAnswer); err != nil {
		return c, err
	}
	t.blog.usersDown.Store(t.workload.usersDown)
	defer t.blog.usersDown.Store(false)
	if _, err := t.run(ctx, min(b.seconds, 2)); err != nil {
		return c, err
	}
	runs := make([]cost, b.repeat)
	for i := range runs {
		if runs[i], err = t.run(ctx, b.seconds); err != nil {
			return c, err
		}
	}
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.cpuMicroseconds, b.cpuMicroseconds) })
	c = runs[len(runs)/2]
	if c.peakMiB, err = t.peakMemory(); err != nil {
		return c, err
	}
	return c, t.checkRecovery(ctx)
}

// measureOurs also makes sure that the gateway did all the work it was asked for.
func (b *bench) measureOurs(ctx context.Context, t *trial) (cost, error) {
	c, err := b.measure(ctx, t)
	if err != nil {
		return c, err
	}
	if want := float64(max(t.workload.calls, 1)); c.calls < 0.98*want {
		return c, fmt.Errorf("%.2f calls a request, not %v: some were refused, cached or shared", c.calls, want)
	}
	if t.workload.traced && c.spans == 0 {
		return c, errors.New("no span was exported")
	}
	if t.workload.usersDown {
		t.blog.usersDown.Store(true)
		defer t.blog.usersDown.Store(false)
		return c, t.check(ctx, checkPartialJoin)
	}
	return c, nil
}

func (t *trial) check(ctx context.Context, check func(answer []byte, serial int) error) error {
	t.serial++
	answer, err := t.post(ctx, withSerial(t.workload.body(), t.serial))
	if err != nil {
		return err
	}
	return check(answer, t.serial)
}

// checkRecovery ends any outage, and gives a circuit breaker time to notice.
func (t *trial) checkRecovery(ctx context.Context) error {
	t.blog.usersDown.Store(false)
	for deadline := time.Now().Add(patience); ; {
		err := t.check(ctx, t.workload.checkAnswer)
		if err == nil || !t.workload.usersDown || time.Now().After(deadline) {
			return err
		}
		if err := sleepUntil(ctx, time.Now().Add(50*time.Millisecond)); err != nil {
			return err
		}
	}
}

// awaitIdle lets the requests that a run abandoned finish, so that the next does not pay for them.
func (t *trial) awaitIdle(ctx context.Context) (cpu time.Duration, err error) {
	for range 100 {
		before := cpu
		if cpu, err = t.cpuTime(); err != nil || cpu == before {
			break
		}
		if err = sleepUntil(ctx, time.Now().Add(100*time.Millisecond)); err != nil {
			break
		}
	}
	return cpu, err
}

func (t *trial) run(ctx context.Context, seconds int) (cost, error) {
	cpuBefore, errIdle := t.awaitIdle(ctx)
	coreBefore, errBefore := gatewayCoreTime()
	t.blog.calls.Store(0)
	t.blog.spans.Store(0)
	totals, errLoad := t.wrk(ctx, seconds)
	cpuAfter, errCPU := t.cpuTime()
	coreAfter, errAfter := gatewayCoreTime()
	if err := errors.Join(errIdle, errBefore, errLoad, errCPU, errAfter); err != nil {
		return cost{}, err
	}
	if totals.Errors > 0 || totals.Requests == 0 {
		return cost{}, fmt.Errorf("%d answers, and %d HTTP or socket errors", totals.Requests, totals.Errors)
	}
	cpu, requests := cpuAfter-cpuBefore, float64(totals.Requests)
	return cost{
		cpuMicroseconds: float64(cpu.Microseconds()) / requests,
		bytes:           totals.Bytes / totals.Requests,
		calls:           float64(t.blog.calls.Load()) / requests,
		spans:           float64(t.blog.spans.Load()) / requests,
		median:          time.Duration(totals.MedianMicroseconds) * time.Microsecond,
		interference:    percent(max(coreAfter-coreBefore-cpu, 0).Seconds() / float64(seconds)),
	}, nil
}

type wrkTotals struct{ Requests, Bytes, Errors, MedianMicroseconds int }

func (t *trial) wrk(ctx context.Context, seconds int) (totals wrkTotals, err error) {
	const script = "load.lua"
	if err := writeFiles(t.folder, map[string]string{script: loadScript}); err != nil {
		return totals, err
	}
	connections := cmp.Or(t.workload.connections, 32)
	args := []string{"-t1", "-c", strconv.Itoa(connections), "-d", strconv.Itoa(seconds), "--timeout", "30s", "-s", script}
	for name := range t.header {
		args = append(args, "-H", name+": "+t.header.Get(name))
	}
	wrk := exec.CommandContext(ctx, "wrk", append(args, t.url)...) //nolint:gosec // The arguments are this program's own.
	wrk.Dir = t.folder
	wrk.Env = append(wrk.Environ(), "BODY="+string(t.workload.body()), "MARKER="+serialMarker, "FIRST="+strconv.Itoa(t.serial))
	output, err := wrk.CombinedOutput()
	if err != nil {
		return totals, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	if err := json.Unmarshal(output[bytes.LastIndexByte(bytes.TrimSpace(output), '\n')+1:], &totals); err != nil {
		return totals, fmt.Errorf("wrk: %w\n%s", err, output)
	}
	t.serial += totals.Requests + 2*connections // Some were sent and never answered.
	return totals, nil
}
