/* eslint-disable @typescript-eslint/no-namespace -- Apollo Client's defaults are declared in one */
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { GraphQL17Alpha9Handler } from "@apollo/client/incremental";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { OperationTypeNode } from "graphql";
import { createClient } from "graphql-ws";

// Without "all", Apollo Client throws the data away when any field has failed.
declare module "@apollo/client" {
  namespace ApolloClient.DeclareDefaultOptions {
    interface WatchQuery { errorPolicy: "all" }
    interface Query { errorPolicy: "all" }
    interface Mutate { errorPolicy: "all" }
  }
}

export function connect(uri: string): ApolloClient {
  return new ApolloClient({
    cache: new InMemoryCache(),
    link: ApolloLink.split(
      ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
      new GraphQLWsLink(createClient({ url: uri.replace(/^http/, "ws") })),
      new HttpLink({ uri }),
    ),
    incrementalHandler: new GraphQL17Alpha9Handler(), // for @defer
    defaultOptions: {
      watchQuery: { errorPolicy: "all" },
      query: { errorPolicy: "all" },
      mutate: { errorPolicy: "all" },
    },
    devtools: { enabled: false },
    enhancedClientAwareness: { transport: false },
  });
}
