swagger: 2.0
info: {title: Old, version: 1.0}
basePath: /api
securityDefinitions:
  key: {type: apiKey, in: header, name: X-Key}
parameters:
  ids: {name: shipIds, in: query, type: array, items: {type: string}}
paths:
  /ships:
    get:
      operationId: ListShips
      parameters:
        - $ref: "#/parameters/ids"
        - {name: flag, in: query, type: array, items: {type: string}, collectionFormat: multi}
        - {name: tabs, in: query, type: array, items: {type: string}, collectionFormat: tsv}
      responses:
        200:
          description: Ships
          schema: {type: array, items: {$ref: "#/definitions/Ship"}}
    post:
      operationId: AddShip
      parameters:
        - {name: body, in: body, required: true, schema: {$ref: "#/definitions/Ship"}}
      responses:
        201: {description: Added}
  /rename:
    post:
      parameters:
        - {name: new_names, in: formData, type: array, items: {type: string}}
      responses:
        204: {description: Renamed}
definitions:
  Ship:
    type: object
    properties:
      call_sign: {type: string}
      sister_ship: {$ref: "#/definitions/Ship"}
      extra_data: {type: object}
