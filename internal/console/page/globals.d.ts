// What the scripts in pins.txt leave on `window`. The page is not bundled, so
// it imports only types from these packages.
declare const React: typeof import("react");
declare const ReactDOM: typeof import("react-dom/client");
declare const GraphiQL: typeof import("graphiql").GraphiQL & {
  createFetcher(options: {
    url: string;
    subscriptionUrl?: string;
    enableIncrementalDelivery: boolean;
  }): import("graphiql").GraphiQLProps["fetcher"];
  GraphQL: typeof import("graphql");
  React: {
    useEditorContext(): { tabs: { id: string; response: string | null }[]; activeTabIndex: number };
    useExecutionContext(): { isFetching: boolean };
  };
};
