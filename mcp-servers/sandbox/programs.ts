import { isAbsolute } from "node:path";
import which from "which";

/** A program on the operator's PATH. A relative entry could name a file of the change, so it does not count. */
export async function findProgram(name: string): Promise<string | undefined> {
  return (await which(name, { all: true, nothrow: true }))?.find((path) => isAbsolute(path));
}
