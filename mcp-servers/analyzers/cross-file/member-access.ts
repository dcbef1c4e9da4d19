import { memberSign, type Occurrence } from "../../symbols/index.js";

/** How the text before a member's name ends. */
export const beforeMember = new RegExp(`${memberSign}\\s*$`);

export const isMemberAccess = ({ file, at }: Pick<Occurrence, "file" | "at">) =>
  beforeMember.test(file.codeBefore(at, 60));
