import type { GraphiQLProps } from "graphiql";
import type { ReactNode } from "react";
import { fetchWhole, withStreams } from "./fetcher.js";

/** Starts GraphiQL, with any additions to its header and to the foot of its result. */
export function mount(props: Partial<GraphiQLProps> = {}, header?: ReactNode, footer?: ReactNode): void {
  const root = document.getElementById("console");
  if (root === null) {
    throw new Error("the page has no #console element");
  }
  ReactDOM.createRoot(root).render(
    <GraphiQL
      defaultQuery={root.dataset.query === "" ? undefined : root.dataset.query}
      inputValueDeprecation
      schemaDescription
      {...props}
      fetcher={withStreams(props.fetcher ?? fetchWhole)}
    >
      <GraphiQL.Logo>{header}Breakwater</GraphiQL.Logo>
      {footer !== undefined && <GraphiQL.Footer>{footer}</GraphiQL.Footer>}
    </GraphiQL>,
  );
}
