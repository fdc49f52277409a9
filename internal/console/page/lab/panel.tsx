import { live, refusal } from "./live.js";
import { useStore } from "./store.js";
import { Traffic } from "./traffic.js";
import { UpstreamCard } from "./upstream.js";

export function PanelIcon({ onMount }: { onMount: (icon: Element | null) => void }) {
  const { faults } = useStore(live);
  return (
    <svg ref={onMount} viewBox="0 0 24 24" fill="none" stroke="currentColor" strokeWidth="1.5" strokeLinejoin="round" aria-hidden>
      <path className={faults.length > 0 ? "lab-bolt" : undefined} d="M14 1.5 4 13.5h7l-1 9 10-12h-7z" />
    </svg>
  );
}

export function Panel() {
  const { upstreams, outage } = useStore(live);
  const problem = useStore(refusal) ?? outage;
  return (
    <section className="lab lab-panel" aria-label="Upstreams">
      <h2>Upstreams</h2>
      <p className="lab-hint">A fault here affects every client of this gateway.</p>
      <Traffic />
      {problem !== undefined && (
        <p className="lab-alert" role="alert">
          {problem}
        </p>
      )}
      <div className={outage === undefined ? undefined : "lab-outdated"}>
        {upstreams.map((upstream) => (
          <UpstreamCard key={upstream.name} upstream={upstream} />
        ))}
      </div>
    </section>
  );
}
