import type { Operation, Upstream } from "./api.js";
import { FaultForm } from "./form.js";
import { live } from "./live.js";
import { Rates } from "./rates.js";
import { useStore } from "./store.js";
import { Switches, targetOf } from "./switches.js";

const worstFirst = ["open", "half-open"] as const;

function Breaker({ state }: { state: Operation["breaker"] }) {
  return <span className={`lab-breaker lab-${state}`}>breaker {state}</span>;
}

export function UpstreamCard({ upstream }: { upstream: Upstream }) {
  const { name, protocol, fields, operations } = upstream;
  const { faults, history } = useStore(live);
  const own = faults.filter((fault) => [name, ...fields].includes(targetOf(fault)));
  return (
    <section className={own.length > 0 ? "lab-card lab-faulty" : "lab-card"} aria-label={name}>
      <header>
        <h3>{name}</h3>
        <span className="lab-hint">{protocol}</span>
        <span role="status">
          <span className="lab-unseen">{name} </span>
          <Breaker state={worstFirst.find((state) => operations.some((o) => o.breaker === state)) ?? "closed"} />
        </span>
      </header>
      <Rates samples={history.get(name) ?? []} />
      <Switches upstream={name} faults={own} />
      <div className="lab-more">
        <details>
          <summary>Custom fault</summary>
          <FaultForm upstream={upstream} />
        </details>
        <details>
          <summary>Operations</summary>
          <ul className="lab-operations">
            {operations.map((o) => (
              <li key={o.name}>
                <code>{o.name}</code>
                <span className="lab-hint">
                  {o.calls} made, {o.failures} failed, {o.inFlight} in flight
                </span>
                <Breaker state={o.breaker} />
              </li>
            ))}
          </ul>
        </details>
      </div>
    </section>
  );
}
