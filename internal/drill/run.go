package drill

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/operation"
)

// Options say how to run a suite.
type Options struct {
	// Header is sent with every request.
	Header http.Header
	// Mutations lets mutations run.
	Mutations bool
	// Concurrency is how many runs may be calling upstreams at once.
	Concurrency int
	// Progress gets the progress and the warnings.
	Progress io.Writer
}

// tries is how often a query is run if real failures get in the way of the injected one.
const tries = 3

// ways lists the ways in which an upstream is made to fail. NOT_FOUND is one that
// no stale reply covers.
func ways(upstream string) fault.List {
	list := fault.List{
		{Kind: fault.Hang},
		{Kind: fault.Down},
		{Kind: fault.Drop},
		{Kind: fault.Malformed},
		{Kind: fault.Code, Category: errmap.Unavailable},
		{Kind: fault.Code, Category: errmap.Internal},
		{Kind: fault.Code, Category: errmap.ResourceExhausted, RetryAfter: time.Minute},
		{Kind: fault.Code, Category: errmap.NotFound},
	}
	for i := range list {
		list[i].Target, list[i].Percent = upstream, 100
	}
	return list
}

type runner struct {
	*Suite
	options  Options
	progress *progress
	// calling bounds the load on the upstreams, and open keeps the gateway from shedding.
	calling, open chan struct{}
}

// job is one run.
type job struct {
	do func()
	// idleAfter, if not zero, is when the run has only an injected hang left to wait for.
	idleAfter time.Duration
}

// Run drills the queries side by side and then, if asked, the mutations one at a time.
func (s *Suite) Run(ctx context.Context, options Options) *Report {
	start := time.Now()
	r := &runner{
		Suite: s, options: options, progress: newProgress(options.Progress),
		calling: make(chan struct{}, options.Concurrency), open: make(chan struct{}, s.subject.Concurrency),
	}
	report := newReport(s)
	if options.Mutations {
		r.warnOfMutations()
	}
	r.drill(ctx, report, "queries", func(op *operation.Operation) bool { return !op.IsMutation() && !op.IsSubscription() }, r.together)
	if options.Mutations {
		r.drill(ctx, report, "mutations", (*operation.Operation).IsMutation, r.inTurn)
	}
	report.conclude(time.Since(start))
	return report
}

func (r *runner) drill(ctx context.Context, report *Report, title string, chosen func(*operation.Operation) bool, execute func([]job)) {
	var jobs []job
	baselines := make([]*baseline, len(r.operations))
	for i, op := range r.operations {
		if chosen(op) {
			jobs = append(jobs, job{do: func() { baselines[i] = r.runHealthy(ctx, op, report.Operations[i]) }})
		}
	}
	r.progress.begin(title+", healthy", len(jobs))
	execute(jobs)

	jobs = nil
	for i, healthy := range baselines {
		if healthy != nil {
			jobs = append(jobs, r.planOutages(ctx, r.operations[i], healthy, report.Operations[i])...)
		}
	}
	for i, sc := range r.scenarios {
		if chosen(sc.op) {
			jobs = append(jobs, job{do: func() {
				response := r.send(ctx, sc.op, sc.faults)
				run := newRun(sc.faults, response)
				sc.judge(run, response)
				report.Scenarios[i].Run = run
			}})
		}
	}
	// Hangs go first, to pass while the rest run.
	slices.SortStableFunc(jobs, func(a, b job) int { return int(min(b.idleAfter, 1) - min(a.idleAfter, 1)) })
	r.progress.begin(title+", with faults", len(jobs))
	execute(jobs)
}

func (r *runner) send(ctx context.Context, op *operation.Operation, faults fault.List) *response {
	return send(ctx, r.gateway, r.subject.RequestTimeout+grace, r.options.Header, op, faults)
}

// runHealthy returns nil if the response is nothing to compare others with.
func (r *runner) runHealthy(ctx context.Context, op *operation.Operation, result *Operation) *baseline {
	response := r.send(ctx, op, nil)
	healthy, run := newBaseline(response), newRun(nil, response)
	result.Healthy, run.Values = run, healthy.values
	if response.unreadable == nil && !response.executed {
		run.add(refusal(op, response))
		return nil
	}
	run.checkContract(response)
	roots, _ := response.data.(map[string]any)
	if len(response.errors) > 0 && !anyFilled(roots) {
		// With nothing to lose, every outage would pass.
		run.add(Finding{
			Kind: Inconclusive, File: op.At().File, Line: op.At().Line,
			Message: "the healthy run got errors and no data, so there is nothing to drill",
			Fix:     "check that the upstreams are up, and that the variables and the headers (-H) are right",
		})
	}
	if run.Findings != nil {
		return nil
	}
	return healthy
}

func anyFilled(fields map[string]any) bool {
	for key, value := range fields {
		if value != nil && key != "__typename" {
			return true
		}
	}
	return false
}

func refusal(op *operation.Operation, r *response) Finding {
	f := Finding{Kind: Inconclusive, File: op.At().File, Line: op.At().Line, Message: "the gateway refused the operation"}
	for _, e := range r.errors {
		if f.Message += ": " + e.Message; e.Extensions.Code == errmap.CodeBadUserInput {
			f.Fix = "give its variables in " + operation.VariablesFile(f.File)
		}
	}
	return f
}

func (r *runner) planOutages(ctx context.Context, op *operation.Operation, healthy *baseline, result *Operation) (jobs []job) {
	possible := op.Upstreams()
	for _, upstream := range r.subject.Upstreams {
		cell := &Upstream{Name: upstream, Use: NotCalled}
		result.Upstreams = append(result.Upstreams, cell)
		if !healthy.called(upstream) {
			if slices.Contains(possible, upstream) {
				cell.Use = NotReached
			}
			continue
		}
		faults := ways(upstream)
		cell.Use, cell.Runs = Called, make([]*Run, len(faults))
		for i, f := range faults {
			next := job{do: func() { cell.Runs[i] = r.runOutage(ctx, op, healthy, f) }}
			if f.Kind == fault.Hang {
				next.idleAfter = healthy.took
			}
			jobs = append(jobs, next)
		}
	}
	return jobs
}

func (r *runner) runOutage(ctx context.Context, op *operation.Operation, healthy *baseline, f fault.Fault) *Run {
	for try := 1; ; try++ {
		response := r.send(ctx, op, fault.List{f})
		run := newRun(fault.List{f}, response)
		outage{op, f.Target, healthy, response, r.subject.RequestTimeout}.judge(run)
		if isClear := !run.Disturbed && response.struck(); isClear || response.unreadable != nil || try == tries || op.IsMutation() {
			return run
		}
	}
}

// together lets a run that only hangs give up its place, so that hangs do not add up.
func (r *runner) together(jobs []job) {
	var running sync.WaitGroup
	for _, j := range jobs {
		r.open <- struct{}{}
		r.calling <- struct{}{}
		running.Go(func() {
			release := sync.OnceFunc(func() { <-r.calling })
			if j.idleAfter > 0 {
				defer time.AfterFunc(j.idleAfter, release).Stop()
			}
			j.do()
			release()
			<-r.open
			r.progress.step()
		})
	}
	running.Wait()
}

func (r *runner) inTurn(jobs []job) {
	for _, j := range jobs {
		j.do()
		r.progress.step()
	}
}

// warnOfMutations counts the runs that reach each write. An injected fault stands
// in for its call, so a write is spared only those in which its own upstream fails.
func (r *runner) warnOfMutations() {
	for _, op := range r.operations {
		if !op.IsMutation() {
			continue
		}
		times := "once"
		if others := len(op.Upstreams()) - 1; others > 0 {
			times = fmt.Sprintf("up to %d times", 1+others*len(ways("")))
		}
		fmt.Fprintf(r.options.Progress, "warning: %s will really be applied %s\n", op.Name, times)
	}
	for _, sc := range r.scenarios {
		if sc.op.IsMutation() {
			fmt.Fprintf(r.options.Progress, "warning: scenario %q may really apply %s once\n", sc.Name, sc.op.Name)
		}
	}
}
