export const fetcher = GraphiQL.createFetcher({ url: "graphql", enableIncrementalDelivery: false });
/** Starts GraphiQL, with any additions to its header and to the foot of its result. */
export function mount(props = {}, header, footer) {
    const root = document.getElementById("console");
    if (root === null) {
        throw new Error("the page has no #console element");
    }
    ReactDOM.createRoot(root).render(React.createElement(GraphiQL, { fetcher: fetcher, defaultQuery: root.dataset.query === "" ? undefined : root.dataset.query, inputValueDeprecation: true, schemaDescription: true, ...props },
        React.createElement(GraphiQL.Logo, null,
            header,
            "Breakwater"),
        footer !== undefined && React.createElement(GraphiQL.Footer, null, footer)));
}
