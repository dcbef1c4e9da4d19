// Usage: node library.mjs [REPOSITORY] [MODEL_URL]. Without a URL, only the checks that need no model run.
import { review } from "proofmark";

const [repo, url] = process.argv.slice(2);
const { status, verdict, findings } = await review(
  { repo },
  {
    model: url ? { url } : false,
    signal: AbortSignal.timeout(600_000),
    onEvent: (event) => event.type === "phase" && console.error(`${event.phase}…`),
  },
);
for (const { path, fromLine, title } of findings) console.log(`${path}:${fromLine} ${title}`);
console.log(`${status}, ${verdict}`);
