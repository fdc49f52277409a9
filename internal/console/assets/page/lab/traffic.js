import { repeatLastQuery } from "./inspection.js";
import { useStore } from "./store.js";
const interval = 200;
// A browser opens six connections to a host, and the panel and the editor need one each.
const maxInFlight = 4;
/** One request never opens a breaker, so this sends a stream of them. */
export function Traffic() {
    const repeat = useStore(repeatLastQuery);
    const [wanted, setWanted] = React.useState(false);
    React.useEffect(() => {
        if (!wanted || repeat === undefined) {
            return;
        }
        let inFlight = 0;
        const timer = setInterval(() => {
            if (inFlight < maxInFlight && !document.hidden) {
                inFlight++;
                void Promise.allSettled([repeat()]).then(() => inFlight--);
            }
        }, interval);
        return () => {
            clearInterval(timer);
        };
    }, [wanted, repeat]);
    return (React.createElement("label", { className: "lab-traffic" },
        React.createElement("input", { type: "checkbox", role: "switch", checked: wanted, disabled: repeat === undefined, onChange: (event) => {
                setWanted(event.target.checked);
            } }),
        React.createElement("span", null,
            "Send traffic",
            React.createElement("span", { className: "lab-hint" }, repeat === undefined ? "Run a query first" : "Your last query, 5 times a second"))));
}
