import { type ForgeKind, forgeKinds, refused } from "../bot/forges/index.js";
import { type OpenRequest, openRequest } from "../bot/one-shot.js";
import type { Severity } from "../policies/index.js";
import { InputError, unique, uniqueBy } from "../util/index.js";
import { home } from "./environment.js";

type Environment = Record<string, string | undefined>;

type Kinds<Type extends string> = Record<Type, Pick<ForgeKind, "link">>;

/** What a URL would mean on one kind of forge, if it has that kind's shape. */
function readAs(link: ForgeKind["link"], url: URL, env: Environment) {
  const shape = RegExp(String.raw`^((?:/(?!-/)[\w.-]+){2,})/${link.infix}/(\d+)(/|$)`);
  const [, path, number] = shape.exec(url.pathname) ?? [];
  if (!path) return undefined;
  const named = link.sites.map((variable) => env[variable]).find(Boolean) ?? link.publicSite;
  if (named && !URL.canParse(named)) throw new InputError(`${link.sites.join(" or ")} is not a URL`);
  const site = named && new URL(named).href.replace(/\/+$/, "");
  const whole = url.origin + path;
  const ours = site && whole.startsWith(`${site}/`) ? site : undefined;
  // A site may lie under a path. Only where names can have many parts must it be named to be told apart.
  const root = link.nested ? (ours ?? url.origin) : whole.replace(/(\/[^/]+){2}$/, "");
  return { link, root, repository: whole.slice(root.length + 1), number: Number(number), isNamed: root === ours };
}

/**
 * The forge is told by the URL's shape and, where kinds share one, by the site that the environment names. The token
 * is given only to that site.
 */
export function locate<Type extends string>(text: string, env: Environment, kinds: Kinds<Type>) {
  const url = /^https?:/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  const types = uniqueBy(Object.keys(kinds) as Type[], (type) => kinds[type]);
  const fitting = types.flatMap((type) => {
    const reading = url && readAs(kinds[type].link, url, env);
    return reading ? { ...reading, type } : [];
  });
  if (!fitting.length) {
    const endings = unique(types.map((type) => `/${kinds[type].link.infix}/N`));
    throw new InputError(`expected the URL of a pull request, ending in one of ${endings.join(", ")}`);
  }
  const [found, another] = fitting.length > 1 ? fitting.filter(({ isNamed }) => isNamed) : fitting;
  if (!found || another) {
    const variables = fitting.map(({ link }) => link.sites[0]);
    throw new InputError(`that URL fits several kinds of forge; name its site in one of ${variables.join(", ")}`);
  }
  const { type, link, root, repository, number, isNamed } = found;
  const token = (isNamed && env[link.token]?.trim()) || undefined;
  const advice = `set ${link.token}${isNamed ? "" : `, and ${link.sites[0]}=${root} so that it is sent there`}`;
  return { address: { type, url: root, repository, token }, number, advice };
}

export async function openPullRequest(url: string, willPost: boolean, failOn?: Severity): Promise<OpenRequest> {
  const { address, number, advice } = locate(url, process.env, forgeKinds);
  const opening = openRequest(home(), address, number, { willPost: willPost && Boolean(address.token), failOn });
  const request = await opening.catch((error) => {
    const mayBePrivate = !address.token && refused(error.cause, 401, 403, 404);
    throw mayBePrivate ? new InputError(`${error.message}; if it is private, ${advice}`) : error;
  });
  request.change.scope = { text: `the pull request ${new URL(url).pathname.slice(1)}`, leftOut: [] };
  const post = () => Promise.reject(new InputError(`to post the review, ${advice}`));
  return address.token ? request : { ...request, post };
}
