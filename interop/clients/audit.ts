import assert from "node:assert/strict";
import { test } from "node:test";
import { serverAudits } from "graphql-http";
import { url } from "./shop.js";

const audits = serverAudits({ url }).filter(({ name }) => /^(MUST|SHOULD) /.test(name));
assert.ok(audits.length > 0);

for (const { id, name, fn } of audits) {
  await test(`${id} ${name}`, async () => {
    const result = await fn();
    assert.equal(result.status === "ok" ? "ok" : result.reason, "ok");
  });
}
