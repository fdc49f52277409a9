import { test } from "node:test";
import { take } from "rxjs";
import { all } from "./results.js";
import { wantLevels, wantRefusedStream, watch } from "./shop.js";
import { subscribers } from "./subscribers.js";

for (const [name, subscribe] of Object.entries(subscribers)) {
  await test(`${name} gets each event, joined with another service`, async () => {
    wantLevels(await all(subscribe(watch("rope")).pipe(take(2))), "Mooring rope", [140, 139]);
  });

  await test(`${name} sees a stream end`, async () => {
    wantLevels(await all(subscribe(watch("fender"))), "Dock fender", [0]);
  });

  await test(`${name} is told why a stream was refused`, async () => {
    wantRefusedStream(await all(subscribe(watch("anchor"))));
  });
}
