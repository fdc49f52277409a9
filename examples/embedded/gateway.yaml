schema: schema.graphql
upstreams:
  parcels:
    url: ${PARCELS_URL:-http://127.0.0.1:9001}
