import { CombinedGraphQLErrors } from "@apollo/client";
import type { Extensions } from "./extensions";

export interface Failure {
  message: string;
  path?: readonly (string | number)[];
  extensions: Extensions;
}

/** Lists the gateway's errors. There are none if its answer never came. */
export function failuresIn(error: unknown): readonly Failure[] {
  return CombinedGraphQLErrors.is(error) ? (error.errors as unknown as Failure[]) : [];
}
