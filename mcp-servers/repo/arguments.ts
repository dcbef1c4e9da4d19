import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { closing, InputError } from "../../util/index.js";
import { openRepository, type Repository } from "./repository.js";
import { defaultBranch, onOrigin, shortName, withoutOrigin } from "./revisions.js";
import { printable } from "./text.js";
import type { ChangeSource } from "./types.js";

/** Reads words as a person means them: one range, branch or commit at most, and any number of paths. */
export async function sourceNamedBy(words: string[], repo = "."): Promise<ChangeSource> {
  await using repository = closing(await openRepository(repo));
  let revisions: ChangeSource | undefined;
  const paths: string[] = [];
  for (const word of words) {
    const isOnDisk = existsSync(resolve(repo, word));
    const named = (await revisionNamed(word, repository)) ?? (isOnDisk ? undefined : rangeNamed(word));
    const name = printable(word);
    if (named && isOnDisk)
      throw new InputError(`"${name}" is a revision and a path; write ./${name} or --head ${name}`);
    if (named && revisions) throw new InputError(`"${name}" is a second revision; write a range as BASE..HEAD`);
    if (named) revisions = named;
    else paths.push(word);
  }
  return { ...revisions, ...(paths.length ? { paths } : {}) };
}

async function revisionNamed(word: string, repository: Repository): Promise<ChangeSource | undefined> {
  // `topic~2` is a commit, though it starts with a branch.
  const mayBeBranch = word !== "HEAD" && !/[~^:@]/.test(word);
  const refs = mayBeBranch ? [`refs/heads/${word}`, `refs/remotes/${word}`, onOrigin(word)] : [];
  const branches = await Promise.all(refs.map((ref) => repository.commitOf(ref)));
  if (branches.some(Boolean)) {
    // The default branch against itself is nothing, so it is meant as in `git diff main`.
    const { name } = await defaultBranch(repository).catch(() => ({ name: "" }));
    const bare = (branch: string) => withoutOrigin(shortName(branch));
    const isBase = repository.layout.root && bare(name) === bare(word);
    return isBase ? { base: word, uncommitted: true } : { head: word };
  }
  return (await repository.commitOf(word)) ? { commit: word } : undefined;
}

function rangeNamed(word: string): ChangeSource | undefined {
  // Neither end of a range ends or starts with a slash or a bracket, as in `../gone.py` or `app/[...slug].ts`.
  const [range, base, head] = /^(.*[^./[])?\.{2,3}([^./].*)?$/.exec(word) ?? [];
  return range ? { base: base ?? "HEAD", head: head ?? "HEAD" } : undefined;
}
