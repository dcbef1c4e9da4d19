import { getOrCompute } from "../util/index.js";
import { type BotConfig, isPattern, prefixOf, type RepositorySettings, type Reveal, repositoryName } from "./config.js";
import { type Forge, type ForgeKind, forgeKinds, openForge } from "./forges/index.js";

/** One forge of the settings. */
export interface Site {
  name: string;
  kind: ForgeKind;
  pollSeconds: number;
  webhookSecret?: string;
  open(repository: string): Forge;
}

/** One served repository, with its secrets looked up. */
export interface Repository {
  /** Its name in every record. */
  key: string;
  /** The key of its entry in the settings, which may end in `/*`. */
  listedAs: string;
  site: Site;
  forge: Forge;
  settings: RepositorySettings;
  reportKey?: string;
  guidelines?: string;
}

/** Forges ignore the letter case of names. */
export const repoKey = (forgeName: string, repository: string): string => `${forgeName}/${repository}`.toLowerCase();

/** The repositories that the settings name, one by one or as `OWNER/*`. */
export class Repositories {
  readonly sites: Site[] = [];
  /** One for each entry of the settings, patterns included. */
  readonly listed: Repository[] = [];
  private readonly opened = new Map<string, Repository>();

  constructor({ forges }: BotConfig, reveal: Reveal, readFile: (path: string) => string) {
    for (const [name, { type, url, pollSeconds, ...given }] of Object.entries(forges)) {
      const token = given.token && reveal(given.token);
      const app = given.app && { id: given.app.id, privateKey: reveal(given.app.privateKey) };
      const site = {
        name,
        pollSeconds,
        kind: forgeKinds[type],
        webhookSecret: given.webhookSecret && reveal(given.webhookSecret),
        open: (repository: string) => openForge({ type, url, repository, token, app }),
      };
      this.sites.push(site);
      for (const [repository, settings] of Object.entries(given.repositories)) {
        const key = repoKey(name, repository);
        const reportKey = settings.reportKey && reveal(settings.reportKey);
        const guidelines = settings.guidelinesFile && readFile(settings.guidelinesFile);
        this.listed.push({ key, listedAs: key, site, settings, reportKey, guidelines, forge: site.open(repository) });
      }
    }
  }

  /** A repository's own entry wins over any pattern, and a longer pattern over a shorter one. */
  entryFor(key: string): Repository | undefined {
    if (!repositoryName.test(key)) return undefined;
    const patterns = this.listed.filter((one) => isPattern(one.key) && key.startsWith(prefixOf(one.key)));
    return this.listed.find((one) => one.key === key) ?? patterns.sort((a, b) => b.key.length - a.key.length)[0];
  }

  get(key: string): Repository | undefined {
    const entry = this.entryFor(key);
    if (!entry || entry.key === key) return entry;
    const { name, open } = entry.site;
    return getOrCompute(this.opened, key, () => ({ ...entry, key, forge: open(key.slice(name.length + 1)) }));
  }
}
