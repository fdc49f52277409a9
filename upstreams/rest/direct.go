package rest

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"
)

// directTransport sends plain HTTP/1.1 with fasthttp, on the caller's own
// goroutine, which saves a third of the cost of a small request. Nothing watches
// its idle connections until they are taken, so it is only for idempotent calls:
// one that meets a dead connection can be sent again.
type directTransport struct {
	options Options
	pool    *fasthttp.HostClient
}

// maxDirectBody leaves long bodies to net/http, which hears a refusal that comes
// while it is still writing.
const maxDirectBody = 64 << 10

func newDirectTransport(options Options) *directTransport {
	address := net.JoinHostPort(options.URL.Hostname(), cmp.Or(options.URL.Port(), "80"))
	return &directTransport{options, &fasthttp.HostClient{
		Addr: address,
		DialTimeout: func(_ string, timeout time.Duration) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(context.Background(), timeout)
			defer cancel()
			return dial(ctx, "tcp", address)
		},
		MaxConns:            math.MaxInt, // the bulkhead bounds them
		MaxIdleConnDuration: idleTimeout,
		ConnPoolStrategy:    fasthttp.LIFO, // so that spare connections go idle and close
		ReadBufferSize:      maxHeaderSize,
		WriteBufferSize:     32 << 10, // so that a batch leaves in one system call
	}}
}

func (t *directTransport) closeIdle() { t.pool.CloseIdleConnections() }

// roundTrip does not use HostClient.Do, which cannot be cancelled.
func (t *directTransport) roundTrip(ctx context.Context, x *exchange) error {
	dialTime := connectTimeout
	deadline, bounded := ctx.Deadline()
	if bounded {
		dialTime = max(min(dialTime, time.Until(deadline)), 1)
	}
	pooled, err := t.pool.AcquireConn(dialTime, false)
	// What came while a connection lay idle would be taken for this call's reply.
	for err == nil && !pooled.LastUseTime().IsZero() && !pooled.Conn().(*watchedConn).isQuiet() {
		t.pool.CloseConn(pooled)
		pooled, err = t.pool.AcquireConn(dialTime, false)
	}
	if err != nil {
		if bounded && !time.Now().Before(deadline) {
			<-ctx.Done() // which is due, and makes this a timeout
		}
		return err
	}
	conn, _ := pooled.Conn().(*watchedConn)
	x.connected, x.reused = true, !pooled.LastUseTime().IsZero()

	watch := watchLater(ctx, conn)
	if x.size() > sureToFit {
		watch.begin()
	}
	reusable, err := t.converse(conn, x)
	if watch.end() && reusable {
		t.pool.ReleaseConn(pooled)
		return nil
	}
	t.pool.CloseConn(pooled)
	if x.status == 0 && x.reused && ctx.Err() == nil {
		t.closeIdle() // they are older than this one
	}
	return err
}

func (t *directTransport) converse(conn *watchedConn, x *exchange) (reusable bool, err error) {
	if err := t.write(conn, x); err != nil {
		return false, err
	}
	reader, reply := t.pool.AcquireReader(conn), fasthttp.AcquireResponse()
	defer t.pool.ReleaseReader(reader)
	defer fasthttp.ReleaseResponse(reply)
	switch err = t.read(reader, reply, x); {
	case err == nil:
		// Bytes after the reply would be taken for the answer to the next call.
		return broken(conn) == nil && reader.Buffered() == 0 && !reply.ConnectionClose() && x.status >= http.StatusOK, nil
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		return false, errTooLarge
	case errors.Is(err, errConnectionLost):
		return false, err
	case broken(conn) != nil:
		return false, fmt.Errorf("read the reply: %w", broken(conn))
	}
	return false, errNotHTTP
}

func (t *directTransport) write(conn net.Conn, x *exchange) error {
	request := fasthttp.AcquireRequest()
	defer fasthttp.ReleaseRequest(request)
	header, host := &request.Header, t.options.URL.Host
	header.DisableSpecialHeader() // or it would rewrite cookies
	header.SetMethod(x.method)
	header.SetRequestURI(x.target)
	x.eachHeader(func(name, value string) {
		if name == "host" {
			host = value
		} else {
			header.Add(name, value)
		}
	})
	header.Add(fasthttp.HeaderHost, host)
	if x.call.Body != nil || x.method != http.MethodGet {
		header.Add(fasthttp.HeaderContentLength, strconv.Itoa(len(x.call.Body)))
	}
	writer := t.pool.AcquireWriter(conn)
	defer t.pool.ReleaseWriter(writer)
	_ = header.Write(writer) // Flush reports any error
	_, _ = writer.Write(x.call.Body)
	return writer.Flush()
}

// read puts the body straight into x.body, which fasthttp's own Read cannot.
func (t *directTransport) read(reader *bufio.Reader, reply *fasthttp.Response, x *exchange) error {
	const maxInterimReplies = 8
	header, status := &reply.Header, 0
	header.SetNoDefaultContentType(true)
	for i := 0; i < maxInterimReplies && status < http.StatusOK && status != http.StatusSwitchingProtocols; i++ {
		if err := header.Read(reader); err != nil {
			return err
		}
		status = header.StatusCode()
	}
	if status == http.StatusRequestTimeout && x.reused && header.ConnectionClose() {
		return errConnectionLost // how some proxies close an idle connection
	}
	if x.status, x.encoding = status, string(header.ContentEncoding()); x.wantsHeader(header.Peek(fasthttp.HeaderLink) != nil) {
		x.header = http.Header{}
		for name, value := range header.All() {
			x.header.Add(string(name), string(value))
		}
	}
	if status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified {
		return nil
	}

	isChunked := header.ContentLength() == -1
	own := reply.SwapBody(x.body)
	err := reply.ReadBody(reader, t.options.MaxReplySize)
	if x.body = reply.SwapBody(own); err == nil && isChunked {
		err = header.ReadTrailer(reader)
	}
	return err
}
