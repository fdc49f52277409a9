export type Category =
  | "INVALID_ARGUMENT" | "UNAUTHENTICATED" | "PERMISSION_DENIED" | "NOT_FOUND"
  | "FAILED_PRECONDITION" | "RESOURCE_EXHAUSTED" | "ALREADY_EXISTS" | "ABORTED"
  | "OUT_OF_RANGE" | "UNIMPLEMENTED" | "UNAVAILABLE" | "DEADLINE_EXCEEDED"
  | "INTERNAL" | "CANCELLED" | "UNKNOWN" | "DATA_LOSS";

/** The `extensions` of every error from the gateway. */
export interface Extensions {
  category: Category;
  code: string;
  retryable: boolean;
  traceId: string;
  /** In seconds, perhaps with a fraction. */
  retryAfter?: number;
  violations?: { field: string; message: string }[];
  upstream?: string;
  domain?: string;
  metadata?: Record<string, unknown>;
  /** The write may have taken effect. */
  outcomeUnknown?: true;
  /** The failed field is beneath a write that succeeded. */
  applied?: true;
}
