// A subgraph on Apollo Server that refers to the shop's entities, and adds fields to them.
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { serve } from "./apollo.js";

const typeDefs = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@external", "@requires"])

  type Query {
    wishlist(skus: [ID!]!): [Product]
    followers(ids: [ID!]!): [Customer]
    gift(orderId: ID!): Order
  }
  type Product @key(fields: "sku") {
    sku: ID!
    price: Float! @external
    shipsFree: Boolean @requires(fields: "price")
  }
  type Customer @key(fields: "id") { id: ID!  wishes: [Product]  favouriteSku: ID }
  type Order @key(fields: "id", resolvable: false) { id: ID! }
`);

const resolvers = {
  Query: {
    wishlist: (_: unknown, { skus }: { skus: string[] }) => skus.map((sku) => ({ sku })),
    followers: (_: unknown, { ids }: { ids: string[] }) => ids.map((id) => ({ id })),
    gift: (_: unknown, { orderId }: { orderId: string }) => ({ id: orderId }),
  },
  Product: { shipsFree: ({ price }: { price: number }) => price >= 50 },
  Customer: {
    wishes: ({ id }: { id: string }) => (id === "c-1" ? [{ sku: "compass" }] : []),
    favouriteSku: ({ id }: { id: string }) => (id === "c-1" ? "lantern" : null),
  },
};

await serve(buildSubgraphSchema({ typeDefs, resolvers }));
