# `make` does what CI does. `make test` needs only Go; `make build` and
# `make demo` also need Node, to put GraphiQL inside the binary.

CONSOLE := internal/console
NPM := node_modules/.package-lock.json
NPM_BIN := node_modules/.bin
STOREFRONT := examples/storefront
CLIENTS := interop/clients
FEDERATION := interop/federation
# These have packages of their own, so that `make demo` need not install them.
STOREFRONT_NPM := $(STOREFRONT)/$(NPM)
CLIENTS_NPM := $(CLIENTS)/$(NPM)
FEDERATION_NPM := $(FEDERATION)/$(NPM)
NPM_CI := npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
NPM_RUN := npm run --silent --no-update-notifier --prefix
VENV := bin/venv
PIP := $(VENV)/requirements.txt
KAFKA := bin/kafka
NPM_LICENSES := bin/npm-licenses.txt
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

# Outside macOS the race detector needs cgo, which Go turns off when it finds
# no C compiler.
RACE ?= $(if $(filter 1 darwin,$(shell go env CGO_ENABLED GOOS)),-race)

.PHONY: all build demo dist storefront storefront-types test lint lint-go lint-ts lint-python vet-platforms interop bench page clean
.NOTPARALLEL:

all: lint test interop

build: $(CONSOLE)/assets/npm
	go build -trimpath -o bin/gateway ./cmd/gateway

demo: build
	bin/gateway demo

# `make dist PLATFORMS=linux/arm64` builds one archive.
dist: $(CONSOLE)/assets/npm $(NPM_LICENSES)
	rm -rf dist
	mkdir dist
	for platform in $(PLATFORMS); do packaging/archive.sh $$platform $(NPM_LICENSES) dist || exit 1; done
	cd dist && shasum -a 256 breakwater_* > checksums.txt

storefront: build $(STOREFRONT_NPM)
	bin/gateway demo & trap "kill $$! 2>/dev/null" EXIT; $(NPM_RUN) $(STOREFRONT) start

storefront-types: bin/storefront-types.ts
	cp $< $(STOREFRONT)/src/generated.ts

test:
	$(if $(RACE),,$(warning testing without the race detector, which needs a C compiler))
	go test $(RACE) -timeout 30m ./...

lint: lint-go lint-ts lint-python

# golangci-lint's cache holds absolute paths, so one that is shared replays another
# checkout's findings, past the exclusions that match this one's paths.
lint-go: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint-go:
	go vet -tags interop ./...
	golangci-lint run
	cd bench/gotools && golangci-lint run

lint-ts: $(NPM) $(CLIENTS_NPM) $(FEDERATION_NPM) bin/storefront-types.ts
	$(NPM_BIN)/eslint --max-warnings 0
	$(NPM_BIN)/tsc -p interop --noEmit
	$(NPM_BIN)/tsc -p $(CLIENTS) --noEmit
	$(NPM_BIN)/tsc -p $(FEDERATION) --noEmit
	$(NPM_BIN)/tsc -p $(STOREFRONT)
	@diff -u $(STOREFRONT)/src/generated.ts bin/storefront-types.ts || { echo 'The generated types are stale: run `make storefront-types`.' >&2; exit 1; }
	rm -rf bin/page
	$(NPM_BIN)/tsc -p $(CONSOLE)/page --outDir bin/page
	@diff -ru $(CONSOLE)/assets/page bin/page || { echo 'The compiled page is stale: run `make page`.' >&2; exit 1; }

lint-python: $(PIP)
	$(VENV)/bin/ruff check --no-cache interop
	$(VENV)/bin/ruff format --no-cache --check interop

# The flags are those of `make dist`, so that the two share compiled packages.
# The benchmarks need Linux.
vet-platforms:
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go vet -trimpath $$(go list ./... | grep -v '/bench$$') || exit 1; \
	done

# Needs chromium, docker-compose, java, mvn, nginx, prometheus and temporal on PATH.
interop: $(CONSOLE)/assets/npm $(NPM) $(CLIENTS_NPM) $(FEDERATION_NPM) $(STOREFRONT_NPM) $(PIP) $(KAFKA)
	$(NPM_BIN)/tsc -p interop
	$(NPM_BIN)/tsc -p $(CLIENTS)
	$(NPM_BIN)/tsc -p $(FEDERATION)
	$(NPM_RUN) $(STOREFRONT) build
	go test -tags interop -count 1 -timeout 20m ./interop/...

# Takes some minutes, and wants a quiet machine. `make bench BENCH=limits` takes
# one measurement, and `make bench BENCH=plot` redraws docs/outage.svg.
# The first three need two cores, taskset and wrk; compare also needs npm and
# micromamba, to fetch Tailcall. kafka needs the same as those three, and java and mvn.
BENCH ?= compare wide scaling fan-out outage recovery isolation slow-upstream busy-gateway limits kafka parallel
BENCH_PARALLEL := go test ./bench -run '^$$' -bench Parallel -cpu 1,2 -benchtime 3s

bench: $(if $(filter kafka,$(BENCH)),$(KAFKA))
	go build -trimpath -o bin/ ./cmd/gateway ./bench
	@for name in $(filter-out parallel,$(BENCH)); do bin/bench $$name || exit 1; done
	$(if $(filter parallel,$(BENCH)),$(BENCH_PARALLEL))

# The compiled page is committed, because `go install` cannot run tsc.
page: $(NPM)
	rm -rf $(CONSOLE)/assets/page
	$(NPM_BIN)/tsc -p $(CONSOLE)/page

clean:
	rm -rf bin dist node_modules packaging/node_modules interop/dist $(CONSOLE)/assets/npm
	rm -rf $(CLIENTS)/node_modules $(CLIENTS)/dist $(STOREFRONT)/node_modules $(STOREFRONT)/dist
	rm -rf $(FEDERATION)/node_modules $(FEDERATION)/dist

$(NPM): package.json package-lock.json
	$(NPM_CI)

%/$(NPM): %/package.json %/package-lock.json
	cd $* && $(NPM_CI)

.PHONY: bin/storefront-types.ts
bin/storefront-types.ts: $(STOREFRONT_NPM)
	mkdir -p bin
	go run ./cmd/gateway schema -c examples/shop/gateway.yaml > bin/shop.graphql
	node $(STOREFRONT)/generate.js bin/shop.graphql > $@

$(PIP): interop/services/requirements.txt
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	cp $< $@

$(KAFKA): interop/broker/pom.xml
	rm -rf $@
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies "-DoutputDirectory=$(CURDIR)/$@" || { rm -rf $@; exit 1; }

$(NPM_LICENSES): $(NPM) packaging/$(NPM) packaging/npm-licenses.sh packaging/npm-notes.txt
	mkdir -p bin
	packaging/npm-licenses.sh > $@ || { rm -f $@; exit 1; }

# Each line of pins.txt starts with PACKAGE@VERSION/FILE.
$(CONSOLE)/assets/npm: $(CONSOLE)/pins.txt $(NPM)
	rm -rf $@
	@while read -r pin _; do \
		mkdir -p "$@/$${pin%/*}" && cp "node_modules/$${pin%%@*}/$${pin#*/}" "$@/$$pin" || { rm -rf $@; exit 1; }; \
	done < $<
