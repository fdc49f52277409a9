package main

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"strings"
	"time"
)

const plotFile = "docs/outage.svg"

//go:embed plot.svg.tmpl
var plotTemplate string

// The run that is drawn.
const (
	plotRate   = 200
	plotBefore = 4 * time.Second
	plotDown   = 10 * time.Second
	plotAfter  = 6 * time.Second
	plotLength = plotBefore + plotDown + plotAfter
	plotStep   = 500 * time.Millisecond
	// controlsOff leaves plain retries: the budget is more than the run can spend.
	controlsOff = "policy: {breaker: {enabled: false}, bulkhead: {enabled: false}, retry: {burst: 1000000}}"
)

// The axes, in the picture's units.
const plotLeft, plotRight, plotTop, plotBottom, plotMaxRate = 64, 796, 116, 396, 3.5 * plotRate

func plotX(t time.Duration) float64 {
	return plotLeft + (plotRight-plotLeft)*t.Seconds()/plotLength.Seconds()
}

func plotY(perSecond float64) float64 {
	return plotBottom - (plotBottom-plotTop)*perSecond/plotMaxRate
}

type tick struct {
	At    float64
	Label int
}

// curve is a rate through the run.
type curve struct {
	Points string
	// Settled is the rate in the second half of the outage, and Y is its height.
	Settled, Y float64
}

func (h history) curve(times []time.Time) curve {
	rate := func(from time.Time, length time.Duration) float64 {
		return float64(countBetween(times, from, from.Add(length))) / length.Seconds()
	}
	var points strings.Builder
	for t := time.Duration(0); t < plotLength; t += plotStep {
		y := plotY(rate(h.start.Add(t), plotStep))
		fmt.Fprintf(&points, "%.1f,%.1f %.1f,%.1[2]f ", plotX(t), y, plotX(t+plotStep))
	}
	settled := rate(h.mended.Add(-plotDown/2), plotDown/2)
	return curve{points.String(), settled, plotY(settled)}
}

func (b *bench) plot(ctx context.Context) error {
	o := outage{setup: setup{protocol: overGRPC}, fault: fault{behave: fail}, perSecond: plotRate, before: plotBefore, down: plotDown, after: plotAfter}
	on, err := b.runOutage(ctx, o)
	if err != nil {
		return err
	}
	o.config = controlsOff
	off, err := b.runOutage(ctx, o)
	if err != nil {
		return err
	}
	var offered []time.Time
	for _, r := range on.requests {
		offered = append(offered, r.due)
	}
	var seconds, rates []tick
	for t := time.Duration(0); t <= plotLength; t += 2 * time.Second {
		seconds = append(seconds, tick{plotX(t), int(t.Seconds())})
	}
	for rate := 0; rate < plotMaxRate; rate += plotRate {
		rates = append(rates, tick{plotY(float64(rate)), rate})
	}
	picture, err := template.New("plot").Parse(plotTemplate)
	if err != nil {
		return err
	}
	var svg strings.Builder
	if err := picture.Execute(&svg, map[string]any{
		"Left": plotLeft, "Right": plotRight, "Top": plotTop, "Bottom": plotBottom, "Seconds": seconds, "Rates": rates,
		"Broke": plotX(plotBefore), "Middle": plotX(plotBefore + plotDown/2), "Mended": plotX(plotBefore + plotDown),
		"Offered": on.curve(offered), "On": on.curve(on.calls), "Off": off.curve(off.calls),
	}); err != nil {
		return err
	}
	return os.WriteFile(plotFile, []byte(svg.String()), 0o644) //nolint:gosec // It is a public picture.
}
