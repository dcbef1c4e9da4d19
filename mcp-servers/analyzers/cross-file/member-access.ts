import type { Occurrence } from "../../symbols/index.js";

/** How the text before a member's name ends. */
export const memberSign = /(\.|->|::)\s*$/;

export const isMemberAccess = ({ file, at }: Pick<Occurrence, "file" | "at">) =>
  memberSign.test(file.codeBefore(at, 60));
