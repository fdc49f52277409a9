import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { Defer20220824Handler } from "@apollo/client/incremental";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { filter, takeWhile } from "rxjs";
import { connect } from "./recipes/apollo.js";
import { all, apolloResult, fromApollo } from "./results.js";
import { deferred, partial, recordingFetch, slowStock, url, wantDeferred, wantPartial } from "./shop.js";

await test("a partial result", async () => {
  wantPartial(apolloResult(await connect(url).query({ query: gql(partial) })));
});

const keepData = { errorPolicy: "all" } as const;
const formats = {
  "incrementalSpec=v0.2": connect(url),
  "deferSpec=20220824": new ApolloClient({
    cache: new InMemoryCache(),
    link: new HttpLink({ uri: url }),
    incrementalHandler: new Defer20220824Handler(),
    defaultOptions: { watchQuery: keepData, query: keepData, mutate: keepData },
    devtools: { enabled: false },
    enhancedClientAwareness: { transport: false },
  }),
};
for (const [format, client] of Object.entries(formats)) {
  await test(`@defer, with ${format}`, async () => {
    const types: (string | null)[] = [];
    const noteType: typeof fetch = async (input, init) => {
      const response = await fetch(input, init);
      types.push(response.headers.get("Content-Type"));
      return response;
    };
    client.setLink(new HttpLink({ uri: url, headers: slowStock, fetch: noteType }));
    const results = client.watchQuery({ query: gql(deferred) }).pipe(
      filter(({ data }) => data !== undefined),
      takeWhile(({ loading }) => loading, true),
    );
    wantDeferred(await all(fromApollo(results)));
    assert.deepEqual(types, [`multipart/mixed; boundary="-"; ${format}`]);
  });
}

await test("a persisted query is sent in full only once", async () => {
  const requests: string[] = [];
  const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
  const client = connect(url);
  client.setLink(
    new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(
      new HttpLink({ uri: url, fetch: recordingFetch(requests) }),
    ),
  );
  const ask = () => client.query({ query: gql(partial), fetchPolicy: "no-cache" });
  wantPartial(apolloResult(await ask()));
  wantPartial(apolloResult(await ask()));
  assert.deepEqual(requests, ["GET hash", "POST text", "GET hash"]);
});
