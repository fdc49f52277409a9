package lab

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/breakwater-graphql/breakwater/errmap"
	"github.com/breakwater-graphql/breakwater/internal/fault"
	"github.com/breakwater-graphql/breakwater/internal/telemetry"
)

const maxFaultsSize = 64 << 10

// Middleware serves the API under /dev/, and keeps other sites' pages from it
// and from the private causes.
func (l *Lab) Middleware(next http.Handler) http.Handler {
	api := map[string]http.HandlerFunc{
		"GET /dev/upstreams": l.getUpstreams,
		"GET /dev/faults":    l.getFaults,
		"PUT /dev/faults":    l.putFaults,
		"DELETE /dev/faults": l.deleteFaults,
	}
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch route, isLocal := api[r.Method+" "+r.URL.Path], isLocalName(r.Host); {
		case route == nil && r.URL.Path == "/dev/faults":
			w.Header().Set("Allow", "GET, PUT, DELETE")
			fail(w, r, http.StatusMethodNotAllowed, errmap.Invalid(errmap.CodeBadRequest, "use PUT to set faults, GET to list them, or DELETE to clear them"))
		case route == nil:
			if !isLocal {
				r.Header.Del(InspectHeader)
			}
			next.ServeHTTP(w, r)
		case !isLocal:
			fail(w, r, http.StatusForbidden, errmap.New(errmap.PermissionDenied, "reach the development API by an IP address, or by a host name with no dot"))
		case crossOrigin.Check(r) != nil:
			fail(w, r, http.StatusForbidden, errmap.New(errmap.PermissionDenied, "a page on another site cannot set faults"))
		default:
			route(w, r)
		}
	})
}

// isLocalName is false for any name that another site could point at this
// machine, which would make its pages same-origin.
func isLocalName(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost")
}

func fail(w http.ResponseWriter, r *http.Request, status int, err *errmap.Error) {
	err.WriteProblem(w, status, telemetry.TraceID(r.Context()))
}

func answer(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(w).Encode(body) // only a client that has gone makes this fail
}

func (l *Lab) faultTexts() []string {
	texts := []string{}
	for _, f := range *l.standing.Load() {
		texts = append(texts, f.String())
	}
	return texts
}

func (l *Lab) getFaults(w http.ResponseWriter, _ *http.Request) {
	answer(w, map[string]any{"faults": l.faultTexts()})
}

func (l *Lab) putFaults(w http.ResponseWriter, r *http.Request) {
	var faults fault.List
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxFaultsSize))
	if err != nil {
		fail(w, r, http.StatusBadRequest, errmap.Invalid(errmap.CodeBadRequest, "the list of faults is too long, or was cut off"))
		return
	}
	if faults, err = l.parse(string(text)); err != nil {
		fail(w, r, http.StatusBadRequest, errmap.Invalid(errmap.CodeBadRequest, err.Error()))
		return
	}
	l.standing.Store(&faults)
	l.getFaults(w, r)
}

func (l *Lab) deleteFaults(w http.ResponseWriter, r *http.Request) {
	l.standing.Store(new(fault.List))
	l.getFaults(w, r)
}

type upstreamState struct {
	Name       string           `json:"name"`
	Protocol   string           `json:"protocol"`
	Fields     []string         `json:"fields"`
	Operations []operationState `json:"operations"`
}

type operationState struct {
	Name     string `json:"name"`
	Breaker  string `json:"breaker"`
	InFlight int    `json:"inFlight"`
	Calls    uint64 `json:"calls"`
	Failures uint64 `json:"failures"`
}

func (l *Lab) getUpstreams(w http.ResponseWriter, _ *http.Request) {
	operations := map[string][]operationState{}
	for _, s := range l.status() {
		operations[s.Upstream] = append(operations[s.Upstream], operationState{s.Operation, s.Breaker.String(), s.InFlight, s.Calls, s.Failures})
	}
	subject, upstreams := l.subject.Load(), []upstreamState{}
	for _, name := range subject.targets.Upstreams {
		upstreams = append(upstreams, upstreamState{
			name, subject.protocols[name], append([]string{}, subject.fields[name]...), append([]operationState{}, operations[name]...),
		})
	}
	answer(w, map[string]any{"upstreams": upstreams, "faults": l.faultTexts(), "categories": errmap.CategoryNames()})
}
