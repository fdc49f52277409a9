import { ApolloClient, HttpLink, InMemoryCache } from "@apollo/client";

export function connect(uri: string): ApolloClient {
  return new ApolloClient({
    link: new HttpLink({ uri }),
    // With products kept by SKU, fetching one's stock mends every order that shows it.
    cache: new InMemoryCache({ typePolicies: { Product: { keyFields: ["sku"] } } }),
    devtools: { enabled: false },
    enhancedClientAwareness: { transport: false },
  });
}
