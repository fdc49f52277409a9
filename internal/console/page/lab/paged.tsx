import type { ReactNode } from "react";

const pageSize = 50;

/** A list that draws a page of its items at a time, since there may be thousands. */
export function Paged<T>({ items, label, row }: { items: T[]; label: string; row: (item: T) => ReactNode }) {
  const [shown, setShown] = React.useState(pageSize);
  return (
    <div className="lab-scroll">
      <ol aria-label={label}>
        {items.slice(0, shown).map((item, i) => (
          <li key={i}>{row(item)}</li>
        ))}
      </ol>
      {items.length > shown && (
        <button
          type="button"
          onClick={() => {
            setShown(shown + pageSize);
          }}
        >
          Show more ({items.length - shown} left)
        </button>
      )}
    </div>
  );
}
