import { unique } from "../../util/index.js";
import { maskSecrets } from "./secrets/find.js";

export interface Intent {
  title: string;
  description: string;
}

const trailer = /^(?:Signed-off-by|Co-authored-by|Reviewed-by|Acked-by|Change-Id):.*\n?/gim;

/** The first subject is the title; all else that the messages say is the description. `given` replaces either. */
export function intentOf(messages: string[], given: Partial<Intent> = {}): Intent {
  const texts = messages.map((message) => message.replaceAll("\r\n", "\n").replace(trailer, "").trim());
  const [title = "", ...rest] = unique(texts.filter(Boolean)).join("\n\n").split("\n");
  return {
    title: maskSecrets(given.title ?? title),
    description: maskSecrets(given.description ?? rest.join("\n").trim()),
  };
}
