import { fetchWhole } from "../fetcher.js";
import { Store } from "./store.js";
export const latestInspection = new Store(undefined);
/** Sends the last query again. A mutation is never kept here. */
export const repeatLastQuery = new Store(undefined);
const send = fetchWhole;
let requests = 0;
/** Asks for `extensions.inspect`, and moves it from the result to `latestInspection`. */
export const inspectingFetcher = async (params, options) => {
    if (params.operationName === "IntrospectionQuery") {
        return send(params, options);
    }
    const { getOperationAST, OperationTypeNode } = GraphiQL.GraphQL;
    const serial = ++requests;
    const result = await send(params, { ...options, headers: { ...options?.headers, "X-Inspect": "1" } });
    const body = result;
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
