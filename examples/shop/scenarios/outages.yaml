# With the shop's services running: gateway drill scenarios/outages.yaml
scenarios:
  - name: A product page shows without its stock
    file: ../ops/product.graphql
    faults: inventory=UNAVAILABLE;reason=STOCK_DOWN;retryAfter=2s
    expect:
      nulls: [product.stock]
      codes: {product.stock: STOCK_DOWN}

  - name: The order list outlives two services
    file: ../ops/orders.graphql
    faults: [customers=down, Order.reviews=500]
    expect:
      nulls: [orders.*.customer, orders.*.reviews]
      codes:
        orders.*.customer: UNAVAILABLE
        orders.*.reviews: INTERNAL

  - name: An order that is gone is a plain null
    file: ../ops/order.graphql
    faults: orders=404
    expect:
      nulls: [order]
