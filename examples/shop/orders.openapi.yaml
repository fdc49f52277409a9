# The orders service, for `gateway import`. See docs/getting-started.md.
openapi: 3.1.0
info: {title: Orders, version: "1"}
paths:
  /orders:
    get:
      operationId: listOrders
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 100}}
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Order"}}
    post:
      operationId: placeOrder
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OrderInput"}
      responses:
        "201": {$ref: "#/components/responses/Order"}
  /orders/{id}:
    get:
      operationId: getOrder
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
  /products/{sku}:
    get:
      operationId: getProduct
      parameters:
        - {name: sku, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The product.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Product"}
components:
  responses:
    Order:
      description: The order.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
  schemas:
    Status: {type: string, enum: [PLACED, SHIPPED, DELIVERED]}
    Order:
      type: object
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        customerId: {type: string}
        address: {$ref: "#/components/schemas/Address"}
        lines:
          type: array
          items: {$ref: "#/components/schemas/Line"}
        total: {type: number}
    Address:
      type: object
      required: [city]
      properties:
        city: {type: string}
    Line:
      type: object
      properties:
        product: {$ref: "#/components/schemas/Product"}
        quantity: {type: integer, format: int32}
    Product:
      type: object
      properties:
        sku: {type: string}
        name: {type: string}
        price: {type: number}
    OrderInput:
      type: object
      required: [customerId, address, lines]
      properties:
        customerId: {type: string}
        address: {$ref: "#/components/schemas/Address"}
        lines:
          type: array
          items: {$ref: "#/components/schemas/LineInput"}
    LineInput:
      type: object
      required: [sku, quantity]
      properties:
        sku: {type: string}
        quantity: {type: integer, format: int32}
