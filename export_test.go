package breakwater

import "net/http"

// Admin returns what [Gateway.Serve] serves on the config's `admin`.
func (g *Gateway) Admin() http.Handler { return g.current.Load().admin }
