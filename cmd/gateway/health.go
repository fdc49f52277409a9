package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
)

func newHealthCommand() *cobra.Command {
	var (
		timeout  time.Duration
		security tls.Config
	)
	cmd := &cobra.Command{
		Use:   "health URL",
		Short: "Exit 0 if a server is healthy, for images with no shell",
		Long: `Health asks a server once, and exits 1 unless it is healthy.

An http or https URL must answer a GET with a 2xx status. A grpc or grpcs URL
must answer the standard health check with SERVING; its path, if it has one,
names the service to ask about.`,
		Example: "  gateway health http://127.0.0.1:4000/readyz\n  gateway health grpc://127.0.0.1:9003",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errHealthURL
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout)
			defer cancel()
			return checkHealth(ctx, args[0], &security)
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 3*time.Second, "how long to wait for the answer")
	cmd.Flags().BoolVar(&security.InsecureSkipVerify, "insecure", false, "accept any certificate, as when asking 127.0.0.1 of a server with a public name")
	return cmd
}

var errHealthURL = errors.New("give one URL that starts with http://, https://, grpc:// or grpcs://")

func checkHealth(ctx context.Context, address string, security *tls.Config) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" {
		return errHealthURL
	}
	switch target.Scheme {
	case "http", "https":
		err = checkHTTP(ctx, target, security)
	case "grpc":
		err = checkGRPC(ctx, target, insecure.NewCredentials())
	case "grpcs":
		err = checkGRPC(ctx, target, credentials.NewTLS(security))
	default:
		return errHealthURL
	}
	if err != nil {
		return fmt.Errorf("%s is not healthy: %w", target.Redacted(), err)
	}
	return nil
}

// checkHTTP uses no proxy and follows no redirect: either would ask another server.
func checkHTTP(ctx context.Context, target *url.URL, security *tls.Config) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	client := http.Client{
		Transport:     &http.Transport{TLSClientConfig: security},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered HTTP %d", reply.StatusCode)
	}
	return nil
}

func checkGRPC(ctx context.Context, target *url.URL, security credentials.TransportCredentials) error {
	conn, err := grpc.NewClient("dns:///"+target.Host,
		grpc.WithTransportCredentials(security), grpc.WithNoProxy(), grpc.WithDisableServiceConfig())
	if err != nil {
		return err
	}
	defer conn.Close()
	reply, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: strings.Trim(target.Path, "/")})
	if err != nil {
		return err
	}
	if reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		return fmt.Errorf("it answered %s", reply.GetStatus())
	}
	return nil
}
