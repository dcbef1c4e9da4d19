import type { Model } from "./types.js";

/** The same model, asked in another way. Closing either closes both. */
export const withComplete = (model: Model, complete: Model["complete"]): Model => ({
  // A server's model may learn its name only when it is probed.
  get name() {
    return model.name;
  },
  info: (signal) => model.info(signal),
  countTokens: (text) => model.countTokens(text),
  ping: model.ping?.bind(model),
  close: () => model.close(),
  complete,
});
