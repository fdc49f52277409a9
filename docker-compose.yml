# The example shop, a container for each service. See docs/deploying.md.
#
#   docker compose up --build --wait   # GraphiQL at http://127.0.0.1:4000/
#   docker compose stop inventory      # `stock` becomes null, and submitted orders wait
#   docker compose start inventory     # they complete
#   docker compose exec gateway gateway dlq list -c /usr/share/breakwater/shop/gateway.yaml
name: breakwater

x-breakwater: &breakwater
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-kafka: &kafka
  image: apache/kafka:4.4.0

x-checks: &checks
  interval: 2s
  timeout: 5s
  retries: 5

services:
  gateway:
    <<: *breakwater
    # `dev` adds fault injection. In production, use `serve`.
    command: [dev, -c, /usr/share/breakwater/shop/gateway.yaml, --listen, ":4000"]
    environment:
      ORDERS_URL: http://orders:9001
      REVIEWS_URL: http://reviews:9002
      INVENTORY_URL: grpc://inventory:9003
      CUSTOMERS_URL: grpc://customers:9004
      EVENTS_URL: kafka://kafka:9092
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      OTEL_BSP_SCHEDULE_DELAY: "500" # milliseconds, so that a trace is there when you look
    ports: ["127.0.0.1:4000:4000"]
    healthcheck:
      <<: *checks
      test: [CMD, gateway, health, "http://127.0.0.1:4000/readyz"]
    stop_grace_period: 30s
    # The gateway would start without these. Waiting spares the first query some errors.
    depends_on:
      orders: {condition: service_healthy}
      reviews: {condition: service_healthy}
      inventory: {condition: service_healthy}
      customers: {condition: service_healthy}
      topics: {condition: service_completed_successfully}
      jaeger: {condition: service_started}

  orders:
    <<: *breakwater
    command: [demo, service, orders, --listen, ":9001"]
    healthcheck:
      <<: *checks
      test: [CMD, gateway, health, "http://127.0.0.1:9001/healthz"]

  reviews:
    <<: *breakwater
    command: [demo, service, reviews, --listen, ":9002"]
    healthcheck:
      <<: *checks
      test: [CMD, gateway, health, "http://127.0.0.1:9002/healthz"]

  inventory:
    <<: *breakwater
    command: [demo, service, inventory, --listen, ":9003"]
    healthcheck:
      <<: *checks
      test: [CMD, gateway, health, "grpc://127.0.0.1:9003"]

  customers:
    <<: *breakwater
    command: [demo, service, customers, --listen, ":9004"]
    healthcheck:
      <<: *checks
      test: [CMD, gateway, health, "grpc://127.0.0.1:9004"]

  # One node, which is its own controller, so nothing can be replicated.
  kafka:
    <<: *kafka
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      # Each check starts a JVM.
      interval: 10s
      timeout: 20s
      start_period: 60s

  # The gateway creates no topics. This makes each one in `command`, and exits.
  topics:
    <<: *kafka
    entrypoint:
      - sh
      - -ec
      - for topic; do /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --create --if-not-exists --topic "$$topic"; done
      - sh
    command: [orders, orders.retry.2s, orders.retry.5s, orders.DLQ, completions]
    depends_on:
      kafka: {condition: service_healthy}

  jaeger:
    image: jaegertracing/jaeger:2.17.0
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0 # inside the container, so that the gateway can reach it
    ports: ["127.0.0.1:16686:16686"]
