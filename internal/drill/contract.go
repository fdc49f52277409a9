package drill

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/config"
)

var traceIDForm = regexp.MustCompile(`^[0-9a-f]{32}$`)

// checkContract checks what must hold of every response, whatever has failed.
func (run *Run) checkContract(r *response) {
	breach := func(format string, args ...any) {
		run.add(Finding{Kind: BrokenContract, Message: fmt.Sprintf(format, args...)})
	}
	switch {
	case r.unreadable != nil:
		breach("%v", r.unreadable)
		return
	case r.status != http.StatusOK && (r.status != config.StatusPartial || len(r.errors) == 0):
		breach("the status is HTTP %d, not 200", r.status)
	case !r.executed:
		breach("the response has no data key")
	}
	for _, e := range r.errors {
		if missing := e.missingFacts(); missing != nil {
			breach("the error at %s lacks %s", e.Path.General(), strings.Join(missing, ", "))
		}
		if _, isNull := r.landing(e); !isNull {
			breach("the error at %s has no null to go with it", e.Path.General())
		}
	}
}

func (e entry) missingFacts() []string {
	var missing []string
	require := func(holds bool, fact string) {
		if !holds {
			missing = append(missing, fact)
		}
	}
	category, known := errmap.ParseCategory(e.Extensions.Category)
	leaks := !category.CallerFault() && strings.Contains(e.Message, "injected fault") // the private cause of each
	require(e.Message != "" && !leaks, "a safe message")
	require(e.Extensions.Code != "", "a code")
	require(known, "a category")
	require(traceIDForm.MatchString(e.Extensions.TraceID), "a traceId")
	require(e.Extensions.Retryable != nil, "retryable")
	for _, v := range e.Extensions.Violations {
		require(v.Message != "", "a violation's message")
	}
	return missing
}
