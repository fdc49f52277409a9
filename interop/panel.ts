// Usage: panel.js CHROMIUM SCENARIO PAGE_URL SCREENSHOT_FOLDER
//
// Works the development panel in Chromium, and exits 1 if it misbehaves.
import assert from "node:assert/strict";
import { join } from "node:path";
import { chromium, type Locator } from "playwright-core";

const [executablePath, scenarioName = "", pageURL, folder = ""] = process.argv.slice(2);
assert.ok(executablePath && pageURL && folder, "usage: panel.js CHROMIUM SCENARIO PAGE_URL SCREENSHOT_FOLDER");

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await browser.newPage({ viewport: { width: 1440, height: 860 } });
const pageErrors: string[] = [];
const requests: { url: string; body: string; inspects: boolean }[] = [];
page.on("pageerror", (error) => pageErrors.push(error.message));
page.on("console", (message) => message.type() === "error" && pageErrors.push(message.text()));
page.on("request", (r) => requests.push({ url: r.url(), body: r.postData() ?? "", inspects: "x-inspect" in r.headers() }));

type Editor = HTMLElement & { CodeMirror: { getValue(): string; setValue(text: string): void } };

const shown = (text: RegExp) => page.locator(".result-window .CodeMirror", { hasText: text }).waitFor();
const button = (name: string, within: Locator = page.locator("body")) => within.getByRole("button", { name });
const card = (name: string) => page.getByRole("region", { name, exact: true });
const calls = page.getByRole("list", { name: "Calls" }).locator("> li");
const causes = page.getByRole("list", { name: "Causes" });
const traffic = page.getByRole("switch", { name: "Send traffic" });
const screenshot = (name: string) => page.screenshot({ path: join(folder, `${name}.png`) });

/** Runs a query, or else the one in the editor, and returns the result that GraphiQL shows. */
async function run(query?: string): Promise<string> {
  if (query !== undefined) {
    await page.locator(".graphiql-query-editor .CodeMirror").evaluate((editor: Editor, text) => {
      editor.CodeMirror.setValue(text);
    }, query);
  }
  await button("Execute query").click();
  const pane = page.locator(".result-window .CodeMirror", { hasText: /"data"|"errors"/ });
  await page.locator(".graphiql-response .graphiql-spinner").waitFor({ state: "detached" });
  return pane.evaluate((editor: Editor) => editor.CodeMirror.getValue());
}

async function standingFaults(): Promise<string[]> {
  const response = await page.request.get(new URL("dev/faults", pageURL).href);
  return ((await response.json()) as { faults: string[] }).faults;
}

async function streams(): Promise<void> {
  // GraphiQL is slow to notice a new name, so these keep that of the opening query.
  const deferred = page.waitForResponse((r) => r.headers()["content-type"]?.startsWith("multipart/mixed") === true);
  await run(`query Welcome { product(sku: "rope") { name ... @defer { stock } } }`);
  await deferred;
  await shown(/Mooring rope.*"stock": 140/);

  await run(`subscription Welcome { stockChanged(sku: "compass") { remaining product { name } } }`);
  await shown(/"remaining": 2\d.*Hand compass/);
  await screenshot("subscription");
  await button("Stop").click();
  await run(`subscription Welcome { stockChanged(sku: "anchor") { remaining } }`);
  await shown(/STOCK_DOWN/);
  assert.equal(pageErrors.splice(0).length, 1, "GraphiQL logs the failed stream, and nothing else");
}

async function outage(): Promise<void> {
  const inventory = card("inventory");
  await inventory.getByText("breaker closed").first().waitFor();
  assert.doesNotMatch(await run(), /"inspect"/);
  await calls.filter({ hasText: "Order.customer" }).getByText("OK").first().waitFor();
  await causes.getByText("STOCK_DOWN").first().waitFor();

  await button("Down", inventory).press("Space");
  await page.getByText("1 fault on").waitFor();
  assert.equal(await button("Down", inventory).getAttribute("aria-pressed"), "true");
  await run();
  await causes.getByText("injected fault: the connection was refused").first().waitFor();
  await calls.filter({ hasText: "Product.stock" }).getByText("3 attempts").first().waitFor();
  await traffic.check();
  await card("orders").getByText(/^[1-9][\d.]* calls\/s/).waitFor();
  await inventory.getByRole("status").getByText("breaker open").waitFor();
  await inventory.getByText("100% errors").waitFor();

  const reviews = card("reviews");
  await reviews.getByText("Custom fault").click();
  await reviews.getByLabel("Target").selectOption("Order.reviews");
  await reviews.getByLabel("Kind").selectOption("HTTP status");
  await reviews.getByRole("spinbutton", { name: "Status" }).fill("429");
  await reviews.getByLabel("Reason").fill("QUOTA");
  await reviews.getByLabel("Retry after").fill("1.5");
  await reviews.getByLabel("Attempts hit").fill("25");
  await button("Add fault", reviews).click();
  await page.getByText("2 faults on").waitFor();
  assert.deepEqual(await standingFaults(), ["Order.reviews=429;reason=QUOTA;retryAfter=1.5s;percent=25", "inventory=down"]);
  await page.emulateMedia({ colorScheme: "dark" });
  await screenshot("dark");
  await page.emulateMedia({ colorScheme: "light" });
  await button("Remove Order.reviews", reviews).click();
  await page.getByText("1 fault on").waitFor();

  // The reminder outlasts the panel, and the waterfall stays with its own tab.
  await button("Hide Upstreams").click();
  await button("New tab").click();
  await calls.first().waitFor({ state: "detached" });
  await page.getByRole("tab").first().click();
  await calls.first().waitFor();
  await button("Clear all").click();
  await page.getByText("1 fault on").waitFor({ state: "detached" });
  assert.deepEqual(await standingFaults(), []);
  await button("Show Upstreams").click();
  await traffic.check();
  await inventory.getByRole("status").getByText("breaker closed").waitFor();
  assert.match(await run(), /"stock": 140/);

  const introspections = requests.filter((r) => r.body.includes("IntrospectionQuery"));
  assert.ok(introspections.length > 0 && introspections.every((r) => !r.inspects));
}

/** Follows the comment at the end of the opening query. */
async function orders(): Promise<void> {
  const welcome = await page.locator(".graphiql-query-editor .CodeMirror").evaluate((editor: Editor) => editor.CodeMirror.getValue());
  const [, submit, watch] = welcome.split("\n#\n");
  const paste = async (comment = "") => {
    await page.locator(".graphiql-query-editor .CodeMirror").click();
    await page.keyboard.press("Control+a");
    await page.keyboard.insertText(comment);
    await page.keyboard.press("Control+a");
    await page.keyboard.press("Control+/");
  };
  await button("New tab").click();
  await paste(submit);
  const [events, inventory] = [card("events"), card("inventory")];
  await events.getByText("Kafka", { exact: true }).waitFor();

  await button("Down", events).click();
  await page.getByText("1 fault on").waitFor();
  assert.match(await run(), /"retryable": true/);
  await causes.getByText("injected fault: the connection was refused").first().waitFor();
  await screenshot("kafka-down");
  await button("Clear all").click();
  await page.getByText("1 fault on").waitFor({ state: "detached" });

  await button("Down", inventory).click();
  await page.getByText("1 fault on").waitFor();
  await button("Execute query").click();
  await shown(/"id": "orders-/);
  await calls.filter({ hasText: "Mutation.submitOrder" }).getByText("OK").first().waitFor();
  await paste(watch);
  await button("Execute query").click();
  await page.waitForResponse(async (r) => r.url().endsWith("/dev/upstreams") && /"consume completions"[^}]*"calls":1/.test(await r.text()));
  await inventory.getByText("100% errors").waitFor();
  await button("Down", inventory).click();
  await shown(/"id": "o-6".*Cork/);
}

async function markup(): Promise<void> {
  await run("mutation { put }");
  await calls.first().waitFor();
  assert.ok(await traffic.isDisabled(), "a mutation must not be repeated");

  await run("{ items { broken } }");
  await page.getByText("301 calls").waitFor();
  assert.equal(await calls.count(), 50);
  await button("Show more (251 left)").click();
  await button("Show more (201 left)").waitFor();
  await page.getByLabel("Failures only").check();
  await calls.first().getByText("Item.broken").click();
  for (const place of [causes, calls.first()]) {
    await place.getByText("<img src=x onerror=alert(1)>").first().waitFor();
  }
  assert.equal(await page.locator("img").count(), 0);
  await screenshot("markup");

  await run("{ misspelt }");
  await calls.first().waitFor({ state: "detached" });
}

async function production(): Promise<void> {
  assert.match(await run("mutation { put }"), /"put": "done"/);
  assert.equal(await page.locator("[class*=lab-], [aria-label*=Upstreams]").count(), 0);
  assert.deepEqual(requests.filter((r) => r.inspects || /\/(lab|dev)\//.test(r.url)), []);
}

try {
  const scenario = { outage, markup, orders, production, streams }[scenarioName];
  assert.ok(scenario, `there is no scenario ${scenarioName}`);
  await page.goto(pageURL);
  await page.locator(".graphiql-query-editor .CodeMirror-code").waitFor();
  await scenario();
  assert.deepEqual(pageErrors, []);
} finally {
  await screenshot("end");
  await browser.close();
  console.error(pageErrors.join("\n"));
}
