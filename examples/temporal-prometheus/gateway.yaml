# Temporal (gRPC, read by reflection) and Prometheus (REST) behind one API:
#
#   temporal server start-dev
#   prometheus --config.file=prometheus.yml --web.listen-address=127.0.0.1:9090
#   gateway serve -c gateway.yaml
#
# Stop either server, and the other's fields still arrive.
schema: schema.graphql

graphiql:
  query: overview.graphql

upstreams:
  temporal:
    url: ${TEMPORAL_URL:-grpc://127.0.0.1:7233}
  prometheus:
    url: ${PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1
