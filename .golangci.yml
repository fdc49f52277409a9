version: "2"

run:
  build-tags: [interop]

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - exhaustive
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - nosprintfhostport
    - predeclared
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors.
        - G115 # Wire formats convert between integer widths by design.
        - G304 # The files read are those that the operator's config names.
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Each rule denies the whole module, then allows the layers below.
      rules:
        leaves:
          list-mode: lax
          files: ["**/errmap/*.go", "**/internal/value/**", "**/internal/problem/**", "**/internal/deadline/**", "**/internal/console/**", "!$test"]
          deny: &module
            - pkg: github.com/breakwater-graphql/breakwater
              desc: imports run one way, from cmd down to errmap
        foundations:
          list-mode: lax
          files: ["**/policy/*.go", "**/schema/**", "**/internal/protobuf/**", "**/internal/identity/**", "**/internal/auth/**", "**/internal/fault/**", "**/internal/waterfall/**", "**/internal/telemetry/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/value
        upstreams:
          list-mode: lax
          files: ["**/upstreams/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/protobuf
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/upstreams
        adapters:
          list-mode: lax
          files: ["**/errmap/*/**", "**/policy/*/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/telemetry
            - github.com/breakwater-graphql/breakwater/policy
            - github.com/breakwater-graphql/breakwater/upstreams
        config:
          list-mode: lax
          files: ["**/internal/config/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/textfile
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/policy
            - github.com/breakwater-graphql/breakwater/schema
            - github.com/breakwater-graphql/breakwater/upstreams
        engine:
          list-mode: lax
          files: ["**/internal/engine/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/schema
        resolvers:
          list-mode: lax
          files: ["**/resolvers/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/engine
            - github.com/breakwater-graphql/breakwater/internal/fault
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/protobuf
            - github.com/breakwater-graphql/breakwater/internal/waterfall
            - github.com/breakwater-graphql/breakwater/internal/telemetry
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/policy
            - github.com/breakwater-graphql/breakwater/schema
            - github.com/breakwater-graphql/breakwater/upstreams
        consumer:
          list-mode: lax
          files: ["**/internal/consumer/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/telemetry
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/policy
            - github.com/breakwater-graphql/breakwater/resolvers
            - github.com/breakwater-graphql/breakwater/upstreams/kafka
        persisted:
          list-mode: lax
          files: ["**/internal/persisted/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/telemetry
            - github.com/breakwater-graphql/breakwater/internal/value
        server:
          list-mode: lax
          files: ["**/internal/server/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/internal/auth
            - github.com/breakwater-graphql/breakwater/internal/persisted
            - github.com/breakwater-graphql/breakwater/errmap
            - github.com/breakwater-graphql/breakwater/internal/identity
            - github.com/breakwater-graphql/breakwater/internal/deadline
            - github.com/breakwater-graphql/breakwater/internal/engine
            - github.com/breakwater-graphql/breakwater/internal/problem
            - github.com/breakwater-graphql/breakwater/internal/telemetry
            - github.com/breakwater-graphql/breakwater/internal/value
            - github.com/breakwater-graphql/breakwater/policy
            - github.com/breakwater-graphql/breakwater/schema
        shop:
          list-mode: lax
          files: ["**/internal/shop/**", "!$test"]
          deny: *module
          allow:
            - github.com/breakwater-graphql/breakwater/examples/shop
        root:
          list-mode: lax
          files: ["${base-path}/*.go", "!$test"]
          deny:
            - pkg: github.com/breakwater-graphql/breakwater/internal/shop
              desc: the demo is an ordinary user of the gateway
            - pkg: github.com/breakwater-graphql/breakwater/examples
              desc: the demo is an ordinary user of the gateway
  exclusions:
    presets:
      - std-error-handling # Nothing useful follows a failed Close or Print.
    rules:
      # Tests start programs, seed generators and write files of their own choosing.
      - path: (_test\.go$|^e2e/|^interop/)
        linters: [gosec]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
