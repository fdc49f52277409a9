import type { ComponentProps } from "react";
import type { Upstream } from "./api.js";
import { changeFaults, live } from "./live.js";
import { useStore } from "./store.js";

const otherKinds = {
  status: "HTTP status",
  latency: "Latency",
  hang: "Hang",
  drop: "Dropped connection",
  down: "Refused connection",
  malformed: "Malformed reply",
};

/** Writes the form's fault in the gateway's vocabulary. */
function spell(form: HTMLFormElement): string {
  const values = Object.fromEntries(new FormData(form)) as Partial<Record<string, string>>;
  const { target = "", kind = "", status, delay, reason, retryAfter, percent } = values;
  return [
    `${target}=${status ?? (delay ? `latency:${delay}ms` : kind)}`,
    reason && `reason=${reason}`,
    retryAfter && `retryAfter=${retryAfter}s`,
    percent && `percent=${percent}`,
  ]
    .filter(Boolean)
    .join(";");
}

function Field({ label, ...input }: { label: string } & ComponentProps<"input">) {
  return (
    <label>
      {label}
      <input type="number" autoComplete="off" {...input} />
    </label>
  );
}

export function FaultForm({ upstream }: { upstream: Upstream }) {
  const { categories } = useStore(live);
  const [kind, setKind] = React.useState("UNAVAILABLE");
  return (
    <form
      className="lab-form"
      onSubmit={(event) => {
        event.preventDefault();
        const fault = spell(event.currentTarget);
        // The newest goes first, or an older failure would hide it.
        void changeFaults((all) => [fault, ...all]);
      }}
    >
      <label className="lab-wide">
        Target
        <select name="target">
          <option value={upstream.name}>All of {upstream.name}</option>
          {upstream.fields.map((field) => (
            <option key={field}>{field}</option>
          ))}
        </select>
      </label>
      <label className="lab-wide">
        Kind
        <select
          name="kind"
          value={kind}
          onChange={(event) => {
            setKind(event.target.value);
          }}
        >
          {Object.entries(otherKinds).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
          <optgroup label="gRPC code">
            {categories.map((category) => (
              <option key={category}>{category}</option>
            ))}
          </optgroup>
        </select>
      </label>
      {kind === "status" && <Field label="Status" name="status" min={300} max={599} defaultValue={503} required />}
      {kind === "latency" && <Field label="Delay (ms)" name="delay" min={1} defaultValue={500} required />}
      {(kind === "status" || categories.includes(kind)) && (
        <>
          <Field
            label="Reason"
            name="reason"
            type="text"
            pattern="[A-Za-z][\w.\-]{0,62}"
            title="A code such as STOCK_DOWN"
            placeholder="optional"
          />
          <Field label="Retry after (s)" name="retryAfter" min={0.001} step="any" placeholder="optional" />
        </>
      )}
      <Field label="Attempts hit (%)" name="percent" min={0.001} max={100} step="any" defaultValue={100} />
      <button type="submit">Add fault</button>
    </form>
  );
}
