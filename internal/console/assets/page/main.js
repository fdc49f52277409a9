const root = document.getElementById("console");
if (root === null) {
    throw new Error("the page has no #console element");
}
const fetcher = GraphiQL.createFetcher({ url: "graphql", enableIncrementalDelivery: false });
ReactDOM.createRoot(root).render(React.createElement(GraphiQL, { fetcher: fetcher, defaultQuery: root.dataset.query === "" ? undefined : root.dataset.query, inputValueDeprecation: true, schemaDescription: true },
    React.createElement(GraphiQL.Logo, null, "Breakwater")));
export {};
