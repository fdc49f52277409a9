# The example shop, a container for each service. See docs/deploying.md.
#
#   docker compose up --build --wait   # GraphiQL at http://127.0.0.1:4000/
#   docker compose stop inventory      # `stock` becomes null, and nothing else
#   docker compose start inventory
name: breakwater

x-breakwater: &breakwater
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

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

  jaeger:
    image: jaegertracing/jaeger:2.17.0
    environment:
      JAEGER_LISTEN_HOST: 0.0.0.0 # inside the container, so that the gateway can reach it
    ports: ["127.0.0.1:16686:16686"]
