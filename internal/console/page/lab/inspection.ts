import type { GraphiQLProps } from "graphiql";
import { fetchWhole } from "../fetcher.js";
import { Store } from "./store.js";

export interface Failure {
  code: string;
  category: string;
  cause: string;
}

/** Times are in milliseconds since the request began. `end` is 0 for what had not returned. */
export interface Span {
  start: number;
  end: number;
  failure?: Failure;
}

export interface Attempt extends Span {
  injected?: string;
}

export interface Call extends Span {
  upstream: string;
  operation: string;
  field: string;
  target?: string;
  attempts: Attempt[];
  stale?: boolean;
}

interface ResultError {
  path?: (string | number)[];
  extensions?: { code?: string };
}

interface Report {
  duration: number;
  calls: Call[];
  /** One for each of the result's errors. */
  causes: string[];
}

interface Result {
  errors?: ResultError[];
  extensions?: { inspect?: Report };
}

export interface Inspection extends Report {
  serial: number;
  errors: ResultError[];
  /** The result that it belongs to, as GraphiQL shows it. */
  response: string;
}

export const latestInspection = new Store<Inspection | undefined>(undefined);
/** Sends the last query again. A mutation is never kept here. */
export const repeatLastQuery = new Store<(() => unknown) | undefined>(undefined);

const send: (...request: Parameters<GraphiQLProps["fetcher"]>) => unknown = fetchWhole;
let requests = 0;

/** Asks for `extensions.inspect`, and moves it from the result to `latestInspection`. */
export const inspectingFetcher: GraphiQLProps["fetcher"] = async (params, options) => {
  if (params.operationName === "IntrospectionQuery") {
    return send(params, options);
  }
  const { getOperationAST, OperationTypeNode } = GraphiQL.GraphQL;
  const serial = ++requests;
  const result = await send(params, { ...options, headers: { ...options?.headers, "X-Inspect": "1" } });
  const body = result as Result;
  const { inspect, ...others } = body.extensions ?? {};
  if (inspect === undefined) {
    return result;
  }
  body.extensions = Object.keys(others).length > 0 ? others : undefined;
  // GraphiQL, too, drops a result that a later request has overtaken.
  if (serial === requests) {
    latestInspection.set({ ...inspect, serial, errors: body.errors ?? [], response: JSON.stringify(body, null, 2) });
    // The editor's own parse can lag behind its text. This text has run, so it parses.
    if (getOperationAST(GraphiQL.GraphQL.parse(params.query), params.operationName)?.operation === OperationTypeNode.QUERY) {
      repeatLastQuery.set(() => send(params, options));
    }
  }
  return result;
};
