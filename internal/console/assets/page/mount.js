import { fetchWhole, withStreams } from "./fetcher.js";
/** Starts GraphiQL, with any additions to its header and to the foot of its result. */
export function mount(props = {}, header, footer) {
    const root = document.getElementById("console");
    if (root === null) {
        throw new Error("the page has no #console element");
    }
    ReactDOM.createRoot(root).render(React.createElement(GraphiQL, { defaultQuery: root.dataset.query === "" ? undefined : root.dataset.query, inputValueDeprecation: true, schemaDescription: true, ...props, fetcher: withStreams(props.fetcher ?? fetchWhole) },
        React.createElement(GraphiQL.Logo, null,
            header,
            "Breakwater"),
        footer !== undefined && React.createElement(GraphiQL.Footer, null, footer)));
}
