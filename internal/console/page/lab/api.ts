export interface Operation {
  name: string;
  breaker: "closed" | "half-open" | "open";
  inFlight: number;
  calls: number;
  failures: number;
}

export interface Upstream {
  name: string;
  protocol: string;
  fields: string[];
  operations: Operation[];
}

interface Faults {
  faults: string[];
}

export interface Overview extends Faults {
  upstreams: Upstream[];
  categories: string[];
}

/** Rejects with an Error whose message is fit to show. */
async function call<T>(path: string, init?: RequestInit): Promise<T> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(`dev/${path}`, { ...init, signal: AbortSignal.timeout(10_000) });
    body = await response.json();
  } catch (cause) {
    throw new Error("The gateway does not answer.", { cause });
  }
  if (!response.ok) {
    throw new Error((body as { detail?: string }).detail ?? response.statusText);
  }
  return body as T;
}

export const getOverview = () => call<Overview>("upstreams");
export const getFaults = () => call<Faults>("faults");
export const putFaults = (faults: string[]) => call<Faults>("faults", { method: "PUT", body: faults.join("\n") });
