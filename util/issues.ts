import { z } from "zod";

/** A schema's complaint as `path: message`. `whole` names the value itself, which has no path. */
export function issueText({ path, message }: Pick<z.core.$ZodIssue, "path" | "message">, whole = ""): string {
  const place = z.core.toDotPath(path) || whole;
  return place ? `${place}: ${message}` : message;
}
