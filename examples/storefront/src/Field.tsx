import { type ComponentProps, useId } from "react";
import type { Extensions } from "./extensions";

type Props = ComponentProps<"input"> & { label: string; name: string; violations: Extensions["violations"] };

/** An input whose `name` is the path of its GraphQL argument, which is how a violation names it. */
export function Field({ label, violations, ...input }: Props) {
  const id = useId();
  const violation = violations?.find(({ field }) => field === input.name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-invalid={violation !== undefined} aria-describedby={violation && `${id}-why`} {...input} />
      {violation && (
        <p id={`${id}-why`}>
          {label} {violation.message}.
        </p>
      )}
    </div>
  );
}
