// Prints "watching" once every client has had an event. The caller then kills inventory.
import { firstValueFrom, shareReplay } from "rxjs";
import { all } from "./results.js";
import { wantFailure, watch } from "./shop.js";
import { subscribers } from "./subscribers.js";

const streams = Object.values(subscribers).map((subscribe) => subscribe(watch("rope")).pipe(shareReplay()));
await Promise.all(streams.map((stream) => firstValueFrom(stream)));
console.log("watching");
for (const stream of streams) {
  wantFailure((await all(stream)).at(-1), ["stockChanged"], { code: "UNAVAILABLE" });
}
