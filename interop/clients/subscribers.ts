// Each way in which a real client subscribes, behind one signature.
import { gql } from "@apollo/client";
import { Client, subscriptionExchange } from "@urql/core";
import { createClient as createSSEClient } from "graphql-sse";
import { createClient as createWSClient } from "graphql-ws";
import { Observable } from "rxjs";
import { connect as connectApollo } from "./recipes/apollo.js";
import { connect as connectUrql } from "./recipes/urql.js";
import { fromApollo, fromUrql } from "./results.js";
import { type Result, url } from "./shop.js";

const sockets = () => createWSClient({ url: url.replace(/^http/, "ws") });

// urql both aborts a stream and cancels it, and leaves the second's rejection unhandled, which ends Node.
const fetchWithoutSignal: typeof fetch = (input, init) => fetch(input, { ...init, signal: null });

function urqlOverSockets(): Client {
  const client = sockets();
  const exchange = subscriptionExchange({
    forwardSubscription: (request) => ({
      subscribe: (sink) => ({ unsubscribe: client.subscribe({ ...request, query: request.query ?? "" }, sink) }),
    }),
  });
  return new Client({ url, exchanges: [exchange] });
}

export const subscribers: Record<string, (query: string) => Observable<Result>> = {
  "graphql-ws": (query) =>
    new Observable((observer) =>
      sockets().subscribe(
        { query },
        {
          next: observer.next.bind(observer),
          complete: observer.complete.bind(observer),
          // The protocol's `error` message holds a list, and ends the operation.
          error(errors) {
            if (Array.isArray(errors)) {
              observer.next({ errors });
              observer.complete();
            } else {
              observer.error(errors);
            }
          },
        },
      ),
    ),
  "graphql-sse": (query) => new Observable((observer) => createSSEClient({ url }).subscribe({ query }, observer)),
  "Apollo Client": (query) => fromApollo(connectApollo(url).subscribe({ query: gql(query) })),
  "urql over SSE": (query) => fromUrql(connectUrql(url).subscription(query, {}, { fetch: fetchWithoutSignal })),
  "urql over a WebSocket": (query) => fromUrql(urqlOverSockets().subscription(query, {})),
};
