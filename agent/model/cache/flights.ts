export interface Caller<Part> {
  signal?: AbortSignal;
  /** Hears every part from the first, however late it joined. */
  onPart?: (part: Part) => void;
}

export type Work<Value, Part> = (signal: AbortSignal, emit: (part: Part) => void) => Promise<Value>;

interface Flight {
  controller: AbortController;
  parts: unknown[];
  listeners: Set<(part: unknown) => void>;
  result: Promise<unknown>;
  delivered: boolean;
}

/** Equal work that overlaps in time is done once, and is cancelled only when its last caller has left. */
export function createFlights() {
  const flights = new Map<string, Flight>();
  const unsettled = new Set<Promise<unknown>>();

  function forget(key: string, flight: Flight) {
    if (flights.get(key) === flight) flights.delete(key);
  }

  function start(key: string, work: Work<unknown, unknown>): Flight {
    const controller = new AbortController();
    const emit = (part: unknown) => {
      flight.parts.push(part);
      for (const listener of flight.listeners) listener(part);
    };
    const result = Promise.resolve()
      .then(() => work(controller.signal, emit))
      .finally(() => {
        forget(key, flight);
        unsettled.delete(result);
      });
    const flight: Flight = { controller, parts: [], listeners: new Set(), result, delivered: false };
    flights.set(key, flight);
    unsettled.add(result);
    return flight;
  }

  return {
    /** `first` is true for exactly one of the callers that get the value, so that its cost is counted once. */
    join<Value, Part>(key: string, work: Work<Value, Part>, { signal, onPart }: Caller<Part>) {
      return new Promise<{ value: Value; first: boolean }>((resolve, reject) => {
        signal?.throwIfAborted();
        const flight = flights.get(key) ?? start(key, work);
        const onAbort = () => leave(signal?.reason);
        const detach = () => {
          signal?.removeEventListener("abort", onAbort);
          return flight.listeners.delete(listener);
        };
        function leave(reason: unknown) {
          if (!detach()) return;
          reject(reason);
          if (flight.listeners.size) return;
          forget(key, flight);
          flight.controller.abort(reason);
        }
        function listener(part: unknown) {
          try {
            onPart?.(part as Part);
          } catch (error) {
            leave(error);
          }
        }
        flight.listeners.add(listener);
        signal?.addEventListener("abort", onAbort);
        flight.result.then((value) => {
          if (!detach()) return;
          resolve({ value: value as Value, first: !flight.delivered });
          flight.delivered = true;
        }, leave);
        flight.parts.forEach(listener);
      });
    },

    /** Cancels what is running, and waits for it to clean up. */
    async close() {
      for (const { controller } of flights.values()) controller.abort();
      await Promise.allSettled(unsettled);
    },
  };
}
