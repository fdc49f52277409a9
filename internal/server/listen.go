package server

import (
	"context"
	"net"
)

// Listen opens a listener that [Server.Shutdown] can close without loss.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // such a socket takes no filter, which quiesce needs
	return config.Listen(ctx, "tcp", address)
}
