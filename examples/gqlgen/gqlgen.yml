schema: [schema.graphql]
exec: {filename: graph/generated.go, package: graph}
model: {filename: graph/models.go, package: graph}
skip_mod_tidy: true
skip_validation: true
models:
  Order:
    fields:
      warehouseOpen: {resolver: true}
omit_resolver_fields: true
omit_complexity: true
