/** Rejects with an Error whose message is fit to show. */
async function call(path, init) {
    let response;
    let body;
    try {
        response = await fetch(`dev/${path}`, { ...init, signal: AbortSignal.timeout(10_000) });
        body = await response.json();
    }
    catch (cause) {
        throw new Error("The gateway does not answer.", { cause });
    }
    if (!response.ok) {
        throw new Error(body.detail ?? response.statusText);
    }
    return body;
}
export const getOverview = () => call("upstreams");
export const getFaults = () => call("faults");
export const putFaults = (faults) => call("faults", { method: "PUT", body: faults.join("\n") });
