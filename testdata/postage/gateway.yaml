schema: schema.graphql
