/** A value that lives outside React, and that components can follow. */
export class Store {
    #value;
    #listeners = new Set();
    constructor(value) {
        this.#value = value;
    }
    get = () => this.#value;
    subscribe = (listener) => {
        this.#listeners.add(listener);
        return () => this.#listeners.delete(listener);
    };
    set(value) {
        this.#value = value;
        for (const listener of this.#listeners) {
            listener();
        }
    }
}
export function useStore(store) {
    return React.useSyncExternalStore(store.subscribe, store.get);
}
