# `gateway demo` runs this file. To run each part as its own process instead:
#
#   gateway demo service orders     # likewise reviews, inventory, customers and events
#   gateway serve -c gateway.yaml
schema: [schema.graphql, events.graphql]

graphiql:
  query: welcome.graphql

consumers:
  # The delays are short, so that you need not wait.
  fulfil: {upstream: events, topic: orders, group: gateway, operation: fulfil.graphql, retry_topics: [2s, 5s]}

upstreams:
  orders:
    url: ${ORDERS_URL:-http://127.0.0.1:9001}
  reviews:
    url: ${REVIEWS_URL:-http://127.0.0.1:9002}
  inventory:
    url: ${INVENTORY_URL:-grpc://127.0.0.1:9003}
    protos: [inventory.proto]
  customers:
    # With no protos, the gateway asks the server for them by reflection.
    url: ${CUSTOMERS_URL:-grpc://127.0.0.1:9004}
  events:
    url: ${EVENTS_URL:-kafka://127.0.0.1:9005}
