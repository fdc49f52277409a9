// Usage: storefront.js CHROMIUM PAGE_URL GATEWAY_URL SCREENSHOT_FOLDER
//
// Shops in Chromium while the demo's services fail, and exits 1 if the page misbehaves.
import assert from "node:assert/strict";
import { join } from "node:path";
import { chromium } from "playwright-core";

declare global {
  interface Window {
    /** Each text that the countdown has had. */
    counted: string[];
  }
}

const [executablePath, pageURL, gatewayURL = "", folder = ""] = process.argv.slice(2);
assert.ok(executablePath && pageURL && folder, "usage: storefront.js CHROMIUM PAGE_URL GATEWAY_URL SCREENSHOT_FOLDER");
assert.notEqual(new URL(pageURL).origin, new URL(gatewayURL).origin);

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage({ viewport: { width: 1120, height: 800 } });
const pageErrors: string[] = [];
const operations: { operationName: string; variables: { sku?: string; idempotencyKey?: string } }[] = [];
page.on("pageerror", (error) => pageErrors.push(error.message));
page.on("console", (message) => message.type() === "error" && pageErrors.push(message.text()));
page.on("request", (r) => r.method() === "POST" && operations.push(r.postDataJSON() as (typeof operations)[number]));

const orders = page.getByRole("article");
const sent = (name: string) => operations.filter((o) => o.operationName === name).map((o) => o.variables);
const screenshot = (name: string) => page.screenshot({ path: join(folder, `${name}.png`) });
const placeOrder = () => page.getByRole("button", { name: "Place order" }).click();

async function setFaults(body: string): Promise<void> {
  const response = await fetch(`${gatewayURL}/dev/faults`, { method: "PUT", body });
  assert.ok(response.ok, await response.text());
}

async function outage(url: string): Promise<void> {
  await setFaults("inventory=UNAVAILABLE;reason=STOCK_DOWN;retryAfter=3s");
  // Each figure shows for only a second, which a busy machine could miss.
  await page.addInitScript(() => {
    window.counted = [];
    new MutationObserver(() => {
      const text = document.querySelector("[role=timer]")?.textContent;
      if (text && text !== window.counted.at(-1)) {
        window.counted.push(text);
      }
    }).observe(document, { subtree: true, childList: true, characterData: true });
  });
  await page.goto(url);
  // The first retry fails too, so the count begins again.
  await page.waitForFunction(() => window.counted.length > 3);
  assert.deepEqual(
    await page.evaluate(() => window.counted.slice(0, 3)),
    ["Trying again in 3 s", "Trying again in 2 s", "Trying again in 1 s"],
  );
  assert.equal(await orders.count(), 5);
  assert.equal(await page.getByText("Stock unknown").count(), 7);
  await orders.getByText("Low Tide Sailing School").waitFor();
  await screenshot("outage");

  await setFaults("");
  await page.getByText("Stock levels are unavailable").waitFor({ state: "detached" });
  await page.getByRole("article", { name: "Order o-1" }).getByText("140 in stock").waitFor();
  assert.equal(await page.getByText("Stock unknown").count(), 0);
  assert.equal(sent("Orders").length, 1);
  assert.deepEqual(new Set(sent("Stock").map(({ sku }) => sku)), new Set(["rope", "lantern", "fender", "compass"]));
}

async function violations(): Promise<void> {
  const description = (label: string) =>
    page.getByLabel(label, { exact: true }).evaluate((input) => input.ariaDescribedByElements?.[0]?.textContent);
  await page.getByLabel("City").fill("");
  await page.getByLabel("Quantity").fill("0");
  await placeOrder();
  await page.getByRole("alert").getByText("not accepted").waitFor();
  assert.equal(await description("City"), "City must have from 1 to 100 characters.");
  assert.equal(await description("Quantity"), "Quantity must be from 1 to 1000.");
  assert.equal(await description("Customer"), undefined);
  await screenshot("violations");
}

async function unknownOutcome(): Promise<void> {
  await page.getByLabel("City").fill("Tromsø");
  await page.getByLabel("Quantity").fill("2");
  await setFaults("Mutation.placeOrder=drop");
  await placeOrder();
  await page.getByRole("alert").getByText("may have been placed").waitFor();
  await screenshot("outcome-unknown");

  await setFaults("");
  await placeOrder();
  await page.getByText("Order o-6 is placed").waitFor();
  await orders.getByText("Tromsø").waitFor();
  const [invalid, lost, repeated] = sent("PlaceOrder").map(({ idempotencyKey }) => idempotencyKey);
  assert.notEqual(invalid, lost);
  assert.equal(repeated, lost);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await screenshot("placed");
}

try {
  await outage(pageURL);
  await violations();
  await unknownOutcome();
  assert.deepEqual(pageErrors, []);
} finally {
  await browser.close();
  console.error(pageErrors.join("\n"));
}
