Manifest:
  type: object
  properties:
    mapped:
      type: array
      items:
        oneOf: [{$ref: "#/Box"}, {$ref: "#/Bulk"}]
        discriminator: {propertyName: kind, mapping: {dry: "#/Box", reefer: "#/Box"}}
    constant:
      oneOf: [{$ref: "#/Box"}, {$ref: "#/Bulk"}]
Box:
  type: object
  required: [form]
  properties: {kind: {type: string}, form: {const: box}, code: {type: string}}
Bulk:
  type: object
  required: [form]
  properties: {kind: {type: string}, form: {const: loose}, tonnes: {type: number}}
