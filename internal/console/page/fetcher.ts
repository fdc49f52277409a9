import type { GraphiQLProps } from "graphiql";
import type { DocumentNode } from "graphql";

type Fetcher = GraphiQLProps["fetcher"];

const url = new URL("graphql", location.href).href;

/** Gets a result in one piece. */
export const fetchWhole = GraphiQL.createFetcher({ url, enableIncrementalDelivery: false });
const fetchStream = GraphiQL.createFetcher({
  url,
  subscriptionUrl: url.replace(/^http/, "ws"),
  enableIncrementalDelivery: true,
});

/** Streams subscriptions and deferred fields, and leaves all else to `whole`. */
export function withStreams(whole: Fetcher): Fetcher {
  return (params, options): unknown => {
    // The editor's own parse can lag behind its text.
    const documentAST = parse(params.query);
    return documentAST !== undefined && streams(documentAST, params.operationName)
      ? fetchStream(params, { ...options, documentAST })
      : whole(params, options);
  };
}

function parse(query: string): DocumentNode | undefined {
  try {
    return GraphiQL.GraphQL.parse(query);
  } catch {
    return undefined; // The gateway will say what is wrong.
  }
}

function streams(document: DocumentNode, operationName?: string | null): boolean {
  const { getOperationAST, OperationTypeNode, separateOperations, visit } = GraphiQL.GraphQL;
  const operation = getOperationAST(document, operationName);
  let found = operation?.operation === OperationTypeNode.SUBSCRIPTION;
  visit(separateOperations(document)[operation?.name?.value ?? ""] ?? document, {
    Directive({ name }) {
      found ||= name.value === "defer";
    },
  });
  return found;
}
