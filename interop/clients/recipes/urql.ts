import { cacheExchange, Client, fetchExchange } from "@urql/core"; // or from "urql"

export function connect(url: string): Client {
  return new Client({ url, exchanges: [cacheExchange, fetchExchange], fetchSubscriptions: true });
}
