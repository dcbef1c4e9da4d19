import { realpathSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { execa } from "execa";
import { InputError } from "../../policies/index.js";
import type { HookName } from "./choices.js";

export interface HookOptions {
  name: HookName;
  withModel?: boolean;
  /** The program and arguments that start this installation, for when `proofmark` is not on git's PATH. */
  command: string[];
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

const bodies: Record<HookName, (review: string) => string> = {
  "pre-commit": (review) => `${review} --staged`,
  "pre-push": (review) => `status=0
while read -r _ pushed target known; do
  # A deleted branch or a tag brings no code.
  case $pushed in *[!0]*) ;; *) continue ;; esac
  case $target in refs/heads/*) ;; *) continue ;; esac
  # New commits on top are reviewed alone. After a rebase or a merge, the branch is reviewed whole.
  if git merge-base --is-ancestor "$known" "$pushed" 2>/dev/null && [ -z "$(git rev-list --merges "$known..$pushed")" ]; then
    set -- --base "$known"
  else
    set --
  fi
  ${review} "$@" --head "$pushed" </dev/null || status=$?
done
exit "$status"`,
};

/** The hook, in the folder that git runs hooks from. */
export async function hookFile(root: string, { name, withModel, command }: HookOptions) {
  // Not through our own `git`, which switches hooks off.
  const { stdout } = await execa("git", ["rev-parse", "--git-path", "hooks", "--git-common-dir"], { cwd: root });
  const [folder = "", gitDir = ""] = stdout.split("\n").map((path) => resolve(realpathSync(root), path));
  if (folder === "/dev/null") throw new InputError("core.hooksPath switches hooks off; unset it first");
  const isIn = (parent: string) => `${folder}${sep}`.startsWith(`${realpathSync(parent)}${sep}`);
  const isCommitted = isIn(root) && !isIn(gitDir);
  const isShared = !isIn(root) && !isIn(gitDir);

  const review = `proofmark review${withModel ? "" : " --no-model"}`;
  const lines = [
    "#!/bin/sh",
    "# Written by proofmark init. --no-verify skips it.",
    isShared && "# Other repositories share this folder.\n[ -d .proofmark ] || exit 0",
    'PATH="$PATH:$PWD/node_modules/.bin"',
    // A hook that teammates get must not name a path on this machine.
    !isCommitted && `command -v proofmark >/dev/null || proofmark() { ${command.map(quoted).join(" ")} "$@"; }`,
    bodies[name](review),
  ];
  return {
    path: join(folder, name),
    text: `${lines.filter(Boolean).join("\n")}\n`,
    mode: 0o755,
    ifKept: `to review there too, add: ${review}${name === "pre-commit" ? " --staged" : " --head HEAD"} || exit`,
  };
}
