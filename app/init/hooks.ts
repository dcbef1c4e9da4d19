import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { policyFolder } from "../../policies/index.js";
import { InputError, isWithin } from "../../util/index.js";
import type { HookName } from "./choices.js";
import type { NewFile } from "./index.js";
import { managers } from "./managers.js";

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

/** The hook, in the place from which git or the repository's hook manager will run it. */
export async function hookFile(root: string, { name, withModel, command }: HookOptions): Promise<NewFile> {
  const review = `proofmark review${withModel ? "" : " --no-model"}`;
  const script = (...opening: (string | false)[]) => {
    const lines = [
      "#!/bin/sh",
      "# Written by proofmark init. --no-verify skips it.",
      'PATH="$PATH:$PWD/node_modules/.bin"',
    ];
    return { text: `${[...lines, ...opening, bodies[name](review)].filter(Boolean).join("\n")}\n`, mode: 0o755 };
  };
  const ifKept = `nothing is reviewed until you add: ${name === "pre-commit" ? bodies[name](review) : `${review} --head HEAD`} || exit`;

  // Not through our own `git`, which switches hooks off.
  const { stdout } = await execa("git", ["rev-parse", "--git-path", "hooks", "--git-common-dir"], { cwd: root });
  const [folder = "", gitDir = ""] = stdout.split("\n").map((path) => resolve(realpathSync(root), path));
  if (folder === "/dev/null") throw new InputError("core.hooksPath switches hooks off; unset it first");
  // Husky points git at a folder that it writes anew on each install. Each file there runs its namesake one folder up.
  if (basename(folder) === "_") return { path: join(dirname(folder), name), ...script(), ifKept };

  for (const { configs, entry, install } of managers) {
    const config = configs.find((path) => existsSync(join(root, path)));
    if (!config) continue;
    const own = `${policyFolder}/hooks/${name}`;
    const text = readFileSync(join(root, config), "utf8");
    const advice = text.includes(own)
      ? `each clone needs: ${install(name)}`
      : `nothing is reviewed until you add this to ${config} and run: ${install(name)}\n${entry(name, own, text)}`;
    return { path: join(root, own), ...script(), always: advice };
  }

  const husky = join(realpathSync(root), ".husky");
  // Once Husky is installed, git no longer looks in its own folder.
  if (existsSync(husky) && folder !== husky)
    return {
      path: join(husky, name),
      ...script(),
      ifKept,
      always: "Husky is not active in this clone; run: npx husky",
    };

  const isIn = (parent: string) => isWithin(folder, realpathSync(parent));
  const isCommitted = isIn(root) && !isIn(gitDir);
  const isShared = !isIn(root) && !isIn(gitDir);
  const hook = script(
    isShared && `# Other repositories share this folder.\n[ -d ${policyFolder} ] || exit 0`,
    // A hook that teammates get must not name a path on this machine.
    !isCommitted && `command -v proofmark >/dev/null || proofmark() { ${command.map(quoted).join(" ")} "$@"; }`,
  );
  return { path: join(folder, name), ...hook, ifKept };
}
