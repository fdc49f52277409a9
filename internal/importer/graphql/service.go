package graphql

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/breakwater-graphql/breakwater/internal/importer/model"
)

// Service is where a schema is asked for.
type Service struct {
	URL *url.URL
	// TLS may be nil.
	TLS     *tls.Config
	Headers map[string]string
}

type reply struct {
	Data   result
	Errors []struct{ Message string }
}

const (
	maxReplySize = 128 << 20

	giveFile  = "To import without asking the service, give its schema with --graphql FILE. A REST service needs --openapi FILE"
	configure = "If it needs credentials or a private authority, first write the upstream in gateway.yaml, with headers.set, auth.oauth2 or tls"
)

// Introspect asks first only what every server knows, and then again if the
// answer shows that this one can tell more.
func (s Service) Introspect(ctx context.Context) (*Schema, error) {
	// A URL's query may hold a key.
	address := s.URL.Scheme + "://" + s.URL.Host + s.URL.EscapedPath()
	found, err := s.ask(ctx, additions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	var notes []model.Note
	if more := found.additions(); more != (additions{}) {
		if fuller, err := s.ask(ctx, more); err == nil {
			found = fuller
		} else if _, refused := errors.AsType[refusalError](err); refused {
			notes = []model.Note{{Subject: "@oneOf, @specifiedBy and deprecated inputs", Reason: "may be missing, since the service refused a query for them"}}
		} else {
			return nil, fmt.Errorf("%s: %w", address, err)
		}
	}
	schema, err := newSchema(address, found.document())
	if err != nil {
		return nil, err
	}
	schema.Notes = append(schema.Notes, notes...)
	return schema, nil
}

// refusalError has the message of a GraphQL service that will not run a query.
type refusalError string

func (e refusalError) Error() string {
	return fmt.Sprintf("the service refused introspection, which may be off: %.300q\n%s", string(e), giveFile)
}

func (s Service) ask(ctx context.Context, more additions) (*introspection, error) {
	response, err := s.post(ctx, more.query())
	if err != nil {
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err // Its own text has the whole URL.
		}
		return nil, fmt.Errorf("%w\n%s", err, giveFile)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplySize))
	if err != nil {
		return nil, fmt.Errorf("read the reply: %w", err)
	}
	var answer reply
	malformed := json.Unmarshal(body, &answer)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, fmt.Errorf("the service refused introspection with HTTP %d\n%s\n%s", status, configure, giveFile)
	case status/100 == 3:
		return nil, fmt.Errorf("HTTP %d redirects to %q, and redirects are not followed; give the service's own URL", status, response.Header.Get("Location"))
	case status == http.StatusTooManyRequests || status > http.StatusNotImplemented:
		return nil, fmt.Errorf("the service is unavailable (HTTP %d)\n%s", status, giveFile)
	case malformed == nil && len(answer.Errors) > 0 && status != http.StatusNotFound && status != http.StatusMethodNotAllowed:
		return nil, refusalError(answer.Errors[0].Message)
	case malformed != nil || answer.Data.Schema == nil:
		return nil, fmt.Errorf("the reply to an introspection query (HTTP %d) is not GraphQL\n"+
			"A GraphQL service's URL includes its path, often /graphql. A REST service needs --openapi FILE. For gRPC, begin the URL with grpc:// or grpcs://", status)
	}
	return answer.Data.Schema, nil
}

func (s Service) post(ctx context.Context, query string) (*http.Response, error) {
	body, _ := json.Marshal(map[string]string{"query": query, "operationName": "IntrospectionQuery"}) // Strings always encode.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/graphql-response+json, application/json")
	request.Header.Set("User-Agent", "breakwater")
	for name, text := range s.Headers {
		request.Header.Set(name, text)
	}
	request.Host = request.Header.Get("Host")
	client := http.Client{
		Transport:     &http.Transport{TLSClientConfig: s.TLS, DisableKeepAlives: true, ForceAttemptHTTP2: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return client.Do(request)
}
