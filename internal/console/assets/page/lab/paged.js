const pageSize = 50;
/** A list that draws a page of its items at a time, since there may be thousands. */
export function Paged({ items, label, row }) {
    const [shown, setShown] = React.useState(pageSize);
    return (React.createElement("div", { className: "lab-scroll" },
        React.createElement("ol", { "aria-label": label }, items.slice(0, shown).map((item, i) => (React.createElement("li", { key: i }, row(item))))),
        items.length > shown && (React.createElement("button", { type: "button", onClick: () => {
                setShown(shown + pageSize);
            } },
            "Show more (",
            items.length - shown,
            " left)"))));
}
