// What every client asks of the example shop, and what it must hear back.
import assert from "node:assert/strict";
import type { GraphQLFormattedError } from "graphql";
import { WebSocket } from "ws";

// Node 20 has no WebSocket of its own.
Object.assign(globalThis, { WebSocket });

export const url = process.argv[2] ?? assert.fail("the first argument must be the gateway's GraphQL URL");

/** A result, with what each client wraps around its errors taken off. */
export interface Result {
  data?: unknown;
  errors?: readonly Pick<GraphQLFormattedError, "extensions" | "path">[];
}

export const partial = `query Partial { product(sku: "anchor") { name stock } }`;
export const deferred = `query Deferred {
  rope: product(sku: "rope") { name ... @defer { stock } }
  anchor: product(sku: "anchor") { name ... @defer { stock } }
}`;
export const watch = (sku: string) => `subscription Watch { stockChanged(sku: "${sku}") { remaining product { name } } }`;
/** Holds the deferred fields back, so that they cannot arrive with the rest. */
export const slowStock = { "X-Fault": "inventory=latency:300ms" };

/** Drops `__typename`, which some clients add. */
function plain(data: unknown): unknown {
  return JSON.parse(JSON.stringify(data ?? null, (key, value: unknown) => (key === "__typename" ? undefined : value)));
}

export function wantFailure(result: Result | undefined, path: string[], facts: object): void {
  const [error, ...others] = result?.errors ?? [];
  assert.ok(error, `no error in ${JSON.stringify(result)}`);
  assert.deepEqual(others, []);
  assert.deepEqual(error.path, path);
  const { traceId, ...rest } = error.extensions ?? {};
  assert.match(String(traceId), /^[0-9a-f]{32}$/);
  assert.deepEqual(rest, { category: "UNAVAILABLE", retryable: true, upstream: "inventory", ...facts });
}

const stockDown = { code: "STOCK_DOWN", domain: "shop", retryAfter: 2 };

export function wantPartial(result: Result | undefined): void {
  assert.deepEqual(plain(result?.data), { product: { name: "Folding anchor", stock: null } });
  wantFailure(result, ["product", "stock"], stockDown);
}

export function wantDeferred(results: Result[]): void {
  assert.deepEqual(plain(results[0]?.data), { rope: { name: "Mooring rope" }, anchor: { name: "Folding anchor" } });
  assert.deepEqual(plain(results.at(-1)?.data), {
    rope: { name: "Mooring rope", stock: 140 },
    anchor: { name: "Folding anchor", stock: null },
  });
  wantFailure(results.at(-1), ["anchor", "stock"], stockDown);
}

export function wantLevels(results: Result[], name: string, levels: number[]): void {
  assert.deepEqual(
    results.map(({ data, errors }) => ({ data: plain(data), errors })),
    levels.map((remaining) => ({ data: { stockChanged: { remaining, product: { name } } }, errors: undefined })),
  );
}

export function wantRefusedStream(results: Result[]): void {
  assert.equal(results.length, 1);
  wantFailure(results[0], ["stockChanged"], stockDown);
}

/** Returns a `fetch` that notes, for each request, its method and whether it held the document. */
export function recordingFetch(log: string[]): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const hasText = new URL(request.url).searchParams.has("query") || (await request.clone().text()).includes('"query":');
    log.push(`${request.method} ${hasText ? "text" : "hash"}`);
    return fetch(request);
  };
}
