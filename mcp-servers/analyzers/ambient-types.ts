/** With these codes TypeScript says that types are not installed: Node's, jQuery's, a test runner's, Bun's or a package's. */
export const missingTypesCodes = [2580, 2581, 2582, 2591, 2592, 2593, 2688, 2867, 2868, 7016];
