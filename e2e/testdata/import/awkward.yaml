openapi: 3.1.0
info: {title: Awkward, version: "1"}
servers:
  - url: https://example.com/{version}/
    variables: {version: {default: v2}}
paths:
  /styles/{ids}/$all/{+name}/x{label}{matrix}:
    parameters:
      - {name: plain, in: query, required: true, schema: {type: boolean}}
    get:
      operationId: styles
      parameters:
        - {name: ids, in: path, schema: &numbers {type: array, items: {type: integer, format: int64}}}
        - {name: label, in: path, style: label, schema: {type: string}}
        - {name: matrix, in: path, style: matrix, schema: {type: string}}
        - {name: plain, in: query, schema: *numbers}
        - {name: commas, in: query, explode: false, schema: *numbers}
        - {name: pipes, in: query, style: pipeDelimited, schema: *numbers}
        - {name: "page[size]", in: query, schema: {type: integer}}
        - {name: deep, in: query, style: deepObject, schema: &range {type: object, properties: {min: {type: integer}}}}
        - {name: spread, in: query, schema: *range}
        - {name: packed, in: query, explode: false, schema: *range}
        - {name: X-Ids, in: header, schema: *numbers}
        - {name: Content-Length, in: header, schema: {type: integer}}
      responses:
        "204": {description: Nothing}
  /ships/{id}:
    patch:
      operationId: ships.update
      deprecated: true
      requestBody:
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/Ship"}
      responses:
        "200":
          description: The ship
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ship"}
    delete:
      responses:
        "204": {description: Gone}
    head:
      responses:
        "200": {description: There}
  /cargo:
    get:
      operationId: list-cargo
      responses:
        "200":
          description: Cargo
          content:
            application/json:
              schema: {$ref: "parts.yaml#/Manifest"}
  /login:
    post:
      operationId: login
      requestBody:
        content:
          application/x-www-form-urlencoded:
            encoding: {ids: {explode: false}, meta: {style: deepObject}}
            schema:
              required: [user_name]
              properties: {user_name: {type: string}, ids: *numbers, "tags[]": *numbers, once: *numbers, meta: *range}
      responses:
        "200": {description: In}
  /photo:
    put:
      requestBody: {content: {image/png: {}}}
      responses:
        "200": {description: Saved}
components:
  schemas:
    Named:
      type: object
      required: [id]
      properties:
        id: {type: integer, readOnly: true}
        call_sign: {type: [string, "null"]}
    Ships: {type: array, items: {$ref: "#/components/schemas/Ship"}}
    Nest: {type: array, items: {$ref: "#/components/schemas/Nest"}}
    Ship:
      allOf:
        - $ref: "#/components/schemas/Named"
        - type: object
          required: [escort]
          properties:
            IMONumber: {type: integer, format: int32}
            state: {enum: [moored, at_sea]}
            class: {type: string, enum: [ro-ro, ro_ro, "true"]}
            escort: {$ref: "#/components/schemas/Ship", description: A copy of the schema.}
            tenders: {$ref: "#/components/schemas/Ships"}
            nest: {$ref: "#/components/schemas/Nest"}
            owner: {anyOf: [{$ref: "#/components/schemas/Named"}, {type: "null"}]}
            labels: {type: object, additionalProperties: {type: string}}
            size: {oneOf: [{type: string}, {type: integer}]}
            engine:
              oneOf:
                - {type: object, required: [fuel], properties: {fuel: {type: string}}}
                - {type: object, required: [volts], properties: {volts: {type: number}}}
            votes:
              type: object
              properties: {"+1": {type: integer}, "-1": {type: integer}, __v: {type: integer}, a.b: {type: integer}}
