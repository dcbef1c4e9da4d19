import { existsSync, watch } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Connection } from "vscode-languageserver";
import { git } from "../../mcp-servers/repo/index.js";
import { getOrCompute, isWithin } from "../../util/index.js";
import { openMemory } from "../memory/index.js";
import type { Settings } from "./reviews.js";
import { WatchedRepository } from "./watched.js";

export const fileOf = (uri: string): string | undefined => (uri.startsWith("file:") ? fileURLToPath(uri) : undefined);

/** The repositories in or around the editor's folders. One is watched from the moment that a file of it is met. */
export class Workspace {
  readonly folders = new Set<string>();
  readonly #byRoot = new Map<string, Promise<WatchedRepository>>();

  constructor(
    private readonly connection: Connection,
    private readonly settings: Settings,
  ) {}

  all(): Promise<WatchedRepository[]> {
    return Promise.all(this.#byRoot.values());
  }

  /** Undefined outside any repository, and in one that the user only looks into, such as a library's. */
  async around(file: string | undefined): Promise<WatchedRepository | undefined> {
    const root = file && rootAbove(file);
    const isWanted = (folder: string) => root && (isWithin(root, folder) || isWithin(folder, root));
    if (!root || isWithin(file, join(root, ".git"))) return undefined;
    if (this.folders.size && ![...this.folders].some(isWanted)) return undefined;
    return getOrCompute(this.#byRoot, root, () => this.#watch(root));
  }

  async #watch(root: string): Promise<WatchedRepository> {
    const { connection, settings } = this;
    const watched = new WatchedRepository(
      { root, settings, memory: await openMemory(settings.home, root) },
      connection,
    );
    // A checkout, a reset or a rebase changes files without a save. Where watching fails, the next save catches up.
    void git(["rev-parse", "--absolute-git-dir"], { cwd: root })
      .then((gitDir) => {
        const onEvent = (_: string, name: string | null) => /^(HEAD|index)$/.test(name ?? "") && watched.refresh();
        watch(gitDir.trim(), { persistent: false }, onEvent).on("error", () => {});
      })
      .catch(() => {});
    return watched;
  }
}

/** By the path as the editor spells it, so that its diagnostics reach the buffers of a folder opened through a link. */
function rootAbove(file: string): string | undefined {
  for (let folder = file; ; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

export const pathIn = (root: string, file: string): string => relative(root, file).replaceAll(sep, "/");
