// Turns the results of Apollo Client and urql into plain ones.
import { CombinedGraphQLErrors } from "@apollo/client";
import type { OperationResult, OperationResultSource } from "@urql/core";
import { lastValueFrom, map, Observable, takeWhile, toArray } from "rxjs";
import type { Result } from "./shop.js";

export const all = (results: Observable<Result>): Promise<Result[]> => lastValueFrom(results.pipe(toArray()));

export function apolloResult({ data, error }: { data?: unknown; error?: unknown }): Result {
  if (error !== undefined && !CombinedGraphQLErrors.is(error)) {
    throw new Error("Apollo Client saw no GraphQL errors", { cause: error });
  }
  return { data, errors: error?.errors };
}

export function fromApollo(results: Observable<{ data?: unknown; error?: unknown }>): Observable<Result> {
  return results.pipe(map(apolloResult));
}

export function urqlResult({ data, error }: OperationResult<unknown>): Result {
  if (error?.networkError) {
    throw error.networkError;
  }
  return { data, errors: error?.graphQLErrors };
}

/** urql ends a subscription by repeating its last result without `hasNext`, and leaves a failed one open. */
export function fromUrql(source: OperationResultSource<OperationResult<unknown>>): Observable<Result> {
  return new Observable<OperationResult<unknown>>((observer) => source.subscribe(observer.next.bind(observer))).pipe(
    takeWhile(({ hasNext, error }) => hasNext || error !== undefined),
    takeWhile(({ error }) => error === undefined, true),
    map(urqlResult),
  );
}
