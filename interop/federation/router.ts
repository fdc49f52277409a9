// Composes the subgraphs that its arguments give as NAME=URL, and serves them with Hive Gateway.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createGatewayRuntime } from "@graphql-hive/gateway-runtime";
import { composeServices } from "@theguild/federation-composition";
import { parse } from "graphql";

async function readSubgraph(argument: string) {
  const [name, url] = argument.split("=");
  assert.ok(name && url, `${argument} is not NAME=URL`);
  const reply = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ query: "{ _service { sdl } }" }),
  });
  const answer = (await reply.json()) as { data?: { _service: { sdl: string } } };
  assert.ok(answer.data, `${name} answered ${JSON.stringify(answer)}`);
  return { name, url, typeDefs: parse(answer.data._service.sdl) };
}

const { supergraphSdl, errors } = composeServices(await Promise.all(process.argv.slice(2).map(readSubgraph)));
assert.ok(supergraphSdl, errors?.join("\n"));

// With no `reporting` key, it reports to nobody.
const router = createGatewayRuntime({ supergraph: supergraphSdl, graphiql: false, landingPage: false });
const server = createServer(router.requestListener).listen(0, "127.0.0.1", () => {
  console.log(`listening, address 127.0.0.1:${String((server.address() as AddressInfo).port)}`);
});
