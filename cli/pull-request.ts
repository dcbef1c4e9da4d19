import { forgeKinds, forgeTypes, refused } from "../bot/forges/index.js";
import { type OpenRequest, openRequest } from "../bot/one-shot.js";
import type { Severity } from "../policies/index.js";
import { InputError } from "../util/index.js";
import { home } from "./environment.js";

type Environment = Record<string, string | undefined>;

/** Each matches a path as: what comes before the request, and its number. */
const forges = forgeTypes.map((type) => {
  const { link } = forgeKinds[type];
  return { ...link, type, path: RegExp(String.raw`^((?:/(?!-/)[\w.-]+){2,})/${link.infix}/(\d+)(/|$)`) };
});

/** The forge is told by the URL's shape. The token is given only to the site that the environment names for it. */
export function locate(text: string, env: Environment) {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const forge = url && /^https?:$/.test(url.protocol) && forges.find(({ path }) => path.test(url.pathname));
  if (!url || !forge) {
    const endings = new Set(forges.map(({ infix }) => `/${infix}/N`));
    throw new InputError(`expected the URL of a pull request, ending in one of ${[...endings].join(", ")}`);
  }
  const [, path = "", number] = forge.path.exec(url.pathname) ?? [];
  const named = forge.sites.map((variable) => env[variable]).find(Boolean) ?? forge.publicSite;
  if (named && !URL.canParse(named)) throw new InputError(`${forge.sites.join(" or ")} is not a URL`);
  const site = named && new URL(named).href.replace(/\/+$/, "");
  const whole = url.origin + path;
  const ours = site && whole.startsWith(`${site}/`) ? site : undefined;

  // A site may lie under a path. Only where names can have many parts must it be named to be told apart.
  const root = forge.nested ? (ours ?? url.origin) : whole.replace(/(\/[^/]+){2}$/, "");
  const token = (root === ours && env[forge.token]?.trim()) || undefined;
  const address = { type: forge.type, url: root, repository: whole.slice(root.length + 1), token };
  const advice = `set ${forge.token}${root === ours ? "" : `, and ${forge.sites[0]}=${root} so that it is sent there`}`;
  return { address, number: Number(number), advice };
}

export async function openPullRequest(url: string, willPost: boolean, failOn?: Severity): Promise<OpenRequest> {
  const { address, number, advice } = locate(url, process.env);
  if (address.token) return openRequest(home(), address, number, { willPost, failOn });
  const request = await openRequest(home(), address, number, { willPost: false }).catch((error) => {
    throw refused(error.cause, 401, 403, 404) ? new InputError(`${error.message}; if it is private, ${advice}`) : error;
  });
  const post = () => Promise.reject(new InputError(`to post the review, ${advice}`));
  return { ...request, post };
}
