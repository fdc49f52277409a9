import { count, duration, percent } from "./format.js";
import type { Attempt, Call, Span } from "./inspection.js";

function outcomeOf({ stale, failure, attempts }: Call): string {
  if (stale) {
    return "served stale";
  }
  if (attempts.length === 0) {
    return "not sent";
  }
  return failure?.code ?? "OK";
}

/** One line of the waterfall, which opens to its attempts. */
export function CallRow({ call, total }: { call: Call; total: number }) {
  const { attempts, failure } = call;
  const end = call.end || total;
  const place = (span: Span) => ({
    left: percent(span.start / total),
    width: percent(((span.end || end) - span.start) / total),
  });
  return (
    <details className="lab-call">
      <summary>
        <span className="lab-name" title={`${call.field}, from ${call.upstream}`}>
          {call.field} <span className="lab-hint">{call.upstream}</span>
        </span>
        <span className="lab-track" aria-hidden>
          <span className="lab-wait" style={place(call)} />
          {attempts.map((attempt, i) => (
            <span
              key={i}
              className={`lab-bar${attempt.failure ? " lab-failed" : ""}${attempt.injected ? " lab-injected" : ""}`}
              style={place(attempt)}
            />
          ))}
        </span>
        <span className={failure ? "lab-outcome lab-failed" : "lab-outcome"} title={outcomeOf(call)}>
          {attempts.length > 1 && (
            <>
              <span aria-hidden>{attempts.length}× </span>
              <span className="lab-unseen">{count(attempts.length, "attempt")}, </span>
            </>
          )}
          {outcomeOf(call)}
        </span>
        <span className="lab-time">{duration(end - call.start)}</span>
      </summary>
      <div className="lab-attempts">
        <code>{call.operation}</code>
        {call.target && <code>{call.target}</code>}
        <ol aria-label="Attempts">
          {attempts.map((attempt, i) => (
            <AttemptLine key={i} attempt={attempt} />
          ))}
        </ol>
        {failure && failure.cause !== attempts.at(-1)?.failure?.cause && <pre>{failure.cause}</pre>}
      </div>
    </details>
  );
}

function AttemptLine({ attempt: { start, end, failure, injected } }: { attempt: Attempt }) {
  return (
    <li>
      <span className={failure && "lab-failed"}>{end === 0 ? "Abandoned" : (failure?.code ?? "OK")}</span>{" "}
      <span className="lab-hint">
        at {duration(start)}
        {end > 0 && `, took ${duration(end - start)}`}
        {injected && `, met ${injected}`}
      </span>
      {failure && <pre>{failure.cause}</pre>}
    </li>
  );
}
