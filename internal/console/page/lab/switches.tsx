import { changeFaults } from "./live.js";

// Each kind is spelt as the gateway writes it back.
const presets = [
  { label: "Down", kind: "down", meaning: "Refuse every connection" },
  { label: "Flaky", kind: "UNAVAILABLE;percent=50", meaning: "Fail half of the attempts" },
  { label: "Slow", kind: "latency:1s", meaning: "Add a second to every attempt" },
  { label: "Hang", kind: "hang", meaning: "Never answer" },
];

export function targetOf(fault: string): string {
  return fault.slice(0, fault.indexOf("="));
}

/** One click for the common faults, and a list of the others that stand. */
export function Switches({ upstream, faults }: { upstream: string; faults: string[] }) {
  const common = presets.map(({ kind }) => `${upstream}=${kind}`);
  const custom = faults.filter((fault) => !common.includes(fault));
  // One at a time, since the first to strike would hide the rest.
  const toggle = (fault: string) =>
    changeFaults((all) => [...(all.includes(fault) ? [] : [fault]), ...all.filter((f) => !common.includes(f))]);
  return (
    <>
      <div className="lab-switches" role="group" aria-label={`Faults for ${upstream}`}>
        {presets.map(({ label, kind, meaning }) => (
          <button
            key={kind}
            type="button"
            title={meaning}
            aria-pressed={faults.includes(`${upstream}=${kind}`)}
            onClick={() => void toggle(`${upstream}=${kind}`)}
          >
            {label}
          </button>
        ))}
      </div>
      {custom.length > 0 && (
        <ul className="lab-faults">
          {custom.map((fault, i) => (
            <li key={i}>
              <code>
                {fault.split(/(?<=;)/).map((part) => (
                  <span key={part}>{part}</span>
                ))}
              </code>
              <button
                type="button"
                aria-label={`Remove ${fault}`}
                onClick={(event) => {
                  // This button is about to go, and the focus would be lost with it.
                  event.currentTarget.closest("section")?.querySelector("summary")?.focus();
                  void changeFaults((all) => all.filter((f) => f !== fault));
                }}
              >
                ×
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
