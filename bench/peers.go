package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	tailcall = "Tailcall"
	goTools  = "graphql-go-tools"

	tailcallPackage, tailcallVersion = "@tailcallhq/core-linux-x64-gnu", "1.6.14"
)

func (b *bench) buildPeer(ctx context.Context, name string) (starter, error) {
	cache := b.cache
	if cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return nil, err
		}
		cache = filepath.Join(userCache, "breakwater", "peers")
	}
	cache, err := filepath.Abs(cache)
	if err != nil {
		return nil, err
	}
	if name == tailcall {
		return installTailcall(ctx, filepath.Join(cache, "tailcall-"+tailcallVersion))
	}
	return buildGoTools(ctx, filepath.Join(cache, "gotools"))
}

func buildGoTools(ctx context.Context, binary string) (starter, error) {
	return func(ctx context.Context, _ pairing, upstream *blog) (*gateway, error) {
		address, err := freeAddress()
		if err != nil {
			return nil, err
		}
		return startPeer(ctx, launch{files: protoFiles()}, address,
			binary, "-listen", address.String(), "-upstream", upstream.address, "-proto", "federated.proto")
	}, runTool(ctx, "go", "build", "-C", "bench/gotools", "-o", binary, ".")
}

// installTailcall also fetches glibc 2.39, which Tailcall needs and many systems lack.
func installTailcall(ctx context.Context, folder string) (starter, error) {
	binary := filepath.Join(folder, "node_modules", tailcallPackage, "bin", "tailcall")
	glibc := filepath.Join(folder, "glibc")
	libraries := filepath.Join(glibc, "x86_64-conda-linux-gnu", "sysroot", "lib64")
	loader := filepath.Join(libraries, "ld-linux-x86-64.so.2")
	if _, err := os.Stat(binary); err != nil {
		if err := runTool(ctx, "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund",
			"--no-update-notifier", "--no-package-lock", tailcallPackage+"@"+tailcallVersion); err != nil {
			return nil, err
		}
	}
	if _, err := os.Stat(loader); err != nil {
		if err := runTool(ctx, "micromamba", "create", "-q", "-y", "-p", glibc, "-c", "conda-forge", "sysroot_linux-64=2.39"); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, p pairing, upstream *blog) (*gateway, error) {
		address, err := freeAddress()
		if err != nil {
			return nil, err
		}
		// Tailcall's update check has no switch, but it calls out only once its
		// cache file is a day old. So each start gets an empty cache.
		emptyCache, err := os.MkdirTemp(folder, "cache-")
		if err != nil {
			return nil, err
		}
		upstream.stops = append(upstream.stops, func() { os.RemoveAll(emptyCache) })
		l := launch{files: tailcallFiles(p, upstream, address), env: []string{"TAILCALL_TRACKER=false", "XDG_CACHE_HOME=" + emptyCache}}
		return startPeer(ctx, l, address, loader, "--library-path", libraries, binary, "start", "config.yaml")
	}, nil
}

var batchKey = regexp.MustCompile(`batchKey: \[.*\]`)

// tailcallFiles have its fastest settings that share no call between clients.
// Its batches do share calls, unless they are keyed on a header, and they wait
// for a timer, so they are on only for a join.
func tailcallFiles(p pairing, upstream *blog, address *net.TCPAddr) map[string]string {
	schema := strings.ReplaceAll(embedded("tailcall/"+p.protocol.lower()+".graphql"), "UPSTREAM", upstream.address)
	batch := "{delay: 1, maxSize: 100, headers: [x-client]}"
	if !strings.Contains(p.query, "user{") {
		batch, schema = "null", strings.ReplaceAll(batchKey.ReplaceAllString(schema, ""), "BatchGetUsersByKey", "GetUser")
	}
	files := protoFiles()
	files["schema.graphql"] = schema
	files["config.yaml"] = fmt.Sprintf(`
server: {hostname: %s, port: %d, workers: 1}
upstream: {poolMaxIdlePerHost: 256, allowedHeaders: [x-client], batch: %s}
links: [{src: schema.graphql}, {src: blog.proto, type: Protobuf}]`, address.IP, address.Port, batch)
	return files
}

// freeAddress is for a program that cannot say which port it was given.
func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func startPeer(ctx context.Context, l launch, address net.Addr, command ...string) (*gateway, error) {
	l.pinned = true
	p, err := l.start(ctx, command, func(string) bool {
		conn, err := net.Dial("tcp", address.String())
		return err == nil && conn.Close() == nil
	})
	if err != nil {
		return nil, err
	}
	return newGateway(p, address.String()), nil
}
