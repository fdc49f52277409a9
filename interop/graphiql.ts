// Usage: graphiql.js CHROMIUM PAGE_URL SCREENSHOT
//
// Runs the opening query in GraphiQL and prints what it saw as JSON. No request
// leaves the gateway's origin: those for the CDN are answered from node_modules,
// and all others are refused.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { chromium, type Route } from "playwright-core";

const [executablePath, pageURL, screenshot] = process.argv.slice(2);
assert.ok(executablePath && pageURL && screenshot, "usage: graphiql.js CHROMIUM PAGE_URL SCREENSHOT");

const foreignRequests: string[] = [];
const pageErrors: string[] = [];

function answerForeign(route: Route): Promise<void> {
  const url = route.request().url();
  foreignRequests.push(url);
  const [, name, file] = /^https:\/\/cdn\.jsdelivr\.net\/npm\/([^@]+)@[^/]+\/(.+)$/.exec(url) ?? [];
  if (name === undefined || file === undefined) {
    return route.abort();
  }
  return route.fulfill({
    path: fileURLToPath(new URL(`../../node_modules/${name}/${file}`, import.meta.url)),
    headers: { "access-control-allow-origin": "*" },
  });
}

const browser = await chromium.launch({
  executablePath,
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 1180 } });
  const { origin } = new URL(pageURL);
  await page.route((url) => url.origin !== origin, answerForeign);
  page.on("pageerror", (error) => pageErrors.push(error.message));
  page.on("console", (message) => {
    // Breaches of the Content-Security-Policy and of integrity hashes arrive here.
    if (message.type() === "error") {
      pageErrors.push(message.text());
    }
  });

  await page.goto(pageURL);
  await page.locator(".graphiql-query-editor .CodeMirror-code").waitFor();
  await page.getByRole("button", { name: "Execute query" }).click();
  const resultPane = page.locator(".result-window .CodeMirror", { hasText: '"data"' });
  await resultPane.waitFor();
  const result = await resultPane.evaluate((pane: HTMLElement & { CodeMirror: { getValue(): string } }) =>
    pane.CodeMirror.getValue(),
  );
  await page.screenshot({ path: screenshot });

  // The documentation lists the root type only once introspection has worked.
  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await page.getByRole("link", { name: "Query", exact: true }).waitFor();

  console.log(JSON.stringify({ result, foreignRequests, pageErrors }));
} finally {
  await browser.close();
  console.error(pageErrors.join("\n"));
}
