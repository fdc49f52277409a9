package main

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// patience is how long a client waits for its answer.
	patience = 5 * time.Second
	// maxInFlight bounds a load. A request that finds no room counts as failed.
	maxInFlight = 8000
)

// load is open-loop: its requests fall due whether or not others were answered.
type load struct {
	query     string
	perSecond int
	start     time.Time
	length    time.Duration
}

// result is what became of one request.
type result struct {
	due, answered time.Time
	// useful says that the answer came in time and had no error.
	useful bool
}

type results []result

func (g *gateway) offer(ctx context.Context, l load) (results, error) {
	body := requestBody(l.query)
	all := make(results, int(l.length.Seconds()*float64(l.perSecond)))
	inFlight := make(chan struct{}, maxInFlight)
	var requests sync.WaitGroup
	defer requests.Wait()
	for i := range all {
		r := &all[i]
		r.due = l.start.Add(time.Duration(i) * time.Second / time.Duration(l.perSecond))
		if err := sleepUntil(ctx, r.due); err != nil {
			return nil, err
		}
		select {
		case inFlight <- struct{}{}:
			requests.Go(func() {
				answer, err := g.post(ctx, body)
				r.answered, r.useful = time.Now(), err == nil && isWhole(answer)
				<-inFlight
			})
		default:
			r.answered = r.due
		}
	}
	return all, nil
}

func requestBody(query string) []byte {
	return toJSON(object{"query": query})
}

func isWhole(answer []byte) bool {
	return bytes.HasPrefix(answer, []byte(`{"data":`)) && !bytes.Contains(answer, []byte(`"errors":`))
}

func (g *gateway) post(ctx context.Context, body []byte) ([]byte, error) {
	return g.postWith(ctx, body, g.header)
}

func (g *gateway) postWith(ctx context.Context, body []byte, header http.Header) ([]byte, error) {
	response, err := g.send(ctx, body, header)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func (g *gateway) send(ctx context.Context, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	return g.client.Do(request)
}

// usefulBetween returns the useful results that were answered in [from, to).
func (all results) usefulBetween(from, to time.Time) results {
	return slices.DeleteFunc(slices.Clone(all), func(r result) bool {
		return !r.useful || r.answered.Before(from) || !r.answered.Before(to)
	})
}

func (all results) failures() results {
	return slices.DeleteFunc(slices.Clone(all), func(r result) bool { return r.useful })
}

// p99 counts from when each request was due, so a stall cannot hide itself.
func (all results) p99() time.Duration {
	if len(all) == 0 {
		return 0
	}
	latencies := make([]time.Duration, len(all))
	for i, r := range all {
		latencies[i] = r.answered.Sub(r.due)
	}
	slices.Sort(latencies)
	return latencies[len(latencies)*99/100]
}

func sleepUntil(ctx context.Context, t time.Time) error {
	if wait := time.Until(t); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
