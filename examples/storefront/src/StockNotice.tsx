import { useApolloClient } from "@apollo/client/react";
import { useState } from "react";
import { Countdown } from "./Countdown";
import { type Failure, failuresIn } from "./failures";
import { StockDocument } from "./generated";

/** The wait, in seconds, when the gateway names none. */
const usualWait = 5;

/** Asks again for the stock of `skus` alone, when the gateway says that it is time. */
export function StockNotice({ skus, failures }: { skus: string[]; failures: readonly Failure[] }) {
  const client = useApolloClient();
  const [latest, setLatest] = useState(failures);
  const [asking, setAsking] = useState(false);

  async function askAgain() {
    setAsking(true);
    const results = await Promise.all(
      skus.map((sku) =>
        client.query({ query: StockDocument, variables: { sku }, fetchPolicy: "network-only", errorPolicy: "all" }),
      ),
    );
    setLatest(results.flatMap(({ error }) => failuresIn(error)));
    setAsking(false);
  }

  const delays = latest.flatMap(({ extensions }) => extensions.retryAfter ?? []);
  return (
    <div className="notice warn">
      <p role="status">
        <strong>Stock levels are unavailable.</strong> Your orders are not affected.
      </p>
      {asking ? (
        <span>Checking…</span>
      ) : latest.every(({ extensions }) => extensions.retryable) ? (
        <Countdown seconds={delays.length > 0 ? Math.max(...delays) : usualWait} onEnd={() => void askAgain()} />
      ) : (
        <button onClick={() => void askAgain()}>Try again</button>
      )}
    </div>
  );
}
