import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, fetchExchange } from "@urql/core";
import { persistedExchange } from "@urql/exchange-persisted";
import { pipe, scan, takeWhile, toPromise } from "wonka";
import { connect } from "./recipes/urql.js";
import { urqlResult } from "./results.js";
import { deferred, partial, recordingFetch, type Result, slowStock, url, wantDeferred, wantPartial } from "./shop.js";

await test("a partial result", async () => {
  wantPartial(urqlResult(await connect(url).query(partial, {})));
});

await test("@defer", async () => {
  const results = await pipe(
    connect(url).query(deferred, {}, { fetchOptions: { headers: slowStock } }),
    takeWhile(({ hasNext }) => hasNext, true),
    scan((earlier: Result[], result) => [...earlier, urqlResult(result)], []),
    toPromise,
  );
  wantDeferred(results);
});

await test("a persisted query is sent in full only once", async () => {
  const requests: string[] = [];
  const client = new Client({ url, exchanges: [persistedExchange(), fetchExchange], fetch: recordingFetch(requests) });
  wantPartial(urqlResult(await client.query(partial, {})));
  wantPartial(urqlResult(await client.query(partial, {})));
  assert.deepEqual(requests, ["GET hash", "GET text", "GET hash"]);
});
