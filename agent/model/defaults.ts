export const defaultTimeoutSeconds = 900;
export const defaultIdleSeconds = 600;
/** Where the engine lets us choose, or does not say. */
export const defaultContextSize = 16_384;
