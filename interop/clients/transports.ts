// Queries over the two protocols that are mostly used for subscriptions.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { createClient as createSSEClient } from "graphql-sse";
import { createClient as createWSClient } from "graphql-ws";
import { from } from "rxjs";
import { all } from "./results.js";
import { partial, type Result, url, wantPartial } from "./shop.js";

const clients = {
  "graphql-ws": createWSClient({ url: url.replace(/^http/, "ws") }),
  "graphql-sse": createSSEClient({ url }),
};

for (const [name, client] of Object.entries(clients)) {
  const ask = async (query: string, extensions?: Record<string, unknown>) => {
    const results: AsyncIterable<Result> = client.iterate({ query, extensions });
    const [result, ...others] = await all(from(results));
    assert.deepEqual(others, []);
    return result;
  };

  await test(`${name} gets a partial result`, async () => {
    wantPartial(await ask(partial));
  });

  await test(`${name} gets deferred fields with the rest`, async () => {
    wantPartial(await ask(`{ product(sku: "anchor") { name ... @defer { stock } } }`));
  });

  await test(`${name} runs a persisted query by its hash`, async () => {
    const query = `${partial} # ${name}`;
    const persistedQuery = { version: 1, sha256Hash: createHash("sha256").update(query).digest("hex") };
    wantPartial(await ask(query, { persistedQuery }));
    wantPartial(await ask("", { persistedQuery }));
  });
}
