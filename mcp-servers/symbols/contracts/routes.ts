import { escapeRegex } from "../../../util/index.js";
import type { RouteForm } from "../languages/facts/checks.js";
import { anyFile, code, inApiDescription, listedForms, protoFile } from "./forms.js";
import type { Contract, Entry, Files, Provider, ProviderForm, Scene, Withdrawn } from "./types.js";

const verbs = "get|post|put|patch|delete|head|options";

const declaredIn = (files: Files, { pattern, ...more }: RouteForm): ProviderForm => ({
  files,
  read: new RegExp(
    pattern.source.replace("VERB", `(?<owner>${verbs})`).replace("PATH", "[\"'`](?<name>[^\"'`\\s]{2,200})[\"'`]"),
    "gim",
  ),
  ...more,
});

/** A folder in parentheses is a group, and a file's name can end in its method. */
const notInPath = new RegExp(`/\\([^/]*\\)|(/index)?(\\.(${verbs}))?$`, "g");

/** Frameworks that route by a file's place. */
const byPlace = (files: RegExp): ProviderForm => ({
  files,
  implicit: true,
  read(text, path): Entry[] {
    const name = `/${files.exec(path)?.groups?.name}`.replace(notInPath, "");
    return text ? [{ name, line: 1 }] : [];
  },
});

const providers = [
  ...listedForms(({ routes }) => routes).map(({ files, form }) => declaredIn(files, form)),
  byPlace(/(?:^|\/)app\/(?<name>.+)\/route\.[jt]s$/),
  byPlace(/(?:^|\/)(?:pages|server)\/(?<name>api\/.+)\.[jt]s$/),
  byPlace(/(?:^|\/)routes\/(?<name>.+)\/\+server\.[jt]s$/),
  // Rails and Phoenix keep their routes in files of these names.
  declaredIn(/(^|\/)routes(\/\w+)?\.rb$|router\.ex$/, { pattern: /^[ \t]*(?:VERB|match)[( ]\s*PATH/ }),
  declaredIn(protoFile, { pattern: /\bVERB:\s*PATH/ }),
];

const any = "*";
const parameter = /[$#]?\{+[^}]*\}+|<[^>]*>|\[+[^\]]*\]+|(?<=^|\/)[:*$][\w>-]*\??|%[sdv]/g;
const segmentsOf = (path: string) =>
  path
    .replace(parameter, any)
    .replace(/[?#].*/, "")
    .split("/")
    .filter(Boolean);

/** Many servers ignore case. What follows a fixed start is a parameter's business, or a query's. */
function fitsSegment(route: string, asked = ""): boolean {
  const [fixed = "", start = ""] = [route, asked].map((segment) => segment.toLowerCase().split(any)[0]);
  return route.includes(any) ? start.startsWith(fixed) : start === fixed;
}

/** A client's base address often holds these. */
const isBase = (segment: string) => /^(api|rest|v\d+\w*|\*+)$/.test(segment);

/** What stands before the route in a path that it serves. Undefined when it does not serve it. */
function prefixOf(path: string[], { name, open }: Entry): string[] | undefined {
  const route = segmentsOf(name);
  if (route.every(isBase)) return undefined;
  for (let end = path.length; end > (open ? 0 : path.length - 1); end--) {
    const start = end - route.length;
    const fits = (segment: string, index: number) =>
      start + index < 0 ? isBase(segment) && segment !== any : fitsSegment(segment, path[start + index]);
    if (route.every(fits)) return path.slice(0, Math.max(start, 0));
  }
  return undefined;
}

/** The paths on a line: each opens a string, or starts with a slash or a host. A dotted host is someone else's. */
function pathsOn(text: string): string[][] {
  const joined = text
    .replace(/["'`]\s*[+.]\s*[\w$.()[\]>-]+(\s*[+.]\s*["'`])?/g, any)
    .replace(/\$\{[^}]*\}|\{\{[^"}]*\}\}/g, any);
  const words = joined.match(/((?<=["'`])|(?<=^|[\s(])(?=[/*$]|\w+:[/\d]))[^"'`\s(),;]+/g) ?? [];
  return words
    .filter((word) => word.includes("/") && !/^[.@~>]|\/\/(?!127\.|0\.)[^/]*\.[a-z]/.test(word))
    .map((word) => segmentsOf(word.replace(/^\w+:(\/\/)?[^/]*|:$/g, "")));
}

/** Prefixes are mounted in too many ways to follow, so one counts as the route's if its file names each part. */
const isMountedAt = (prefix: string[], { path }: Provider, texts: Scene["texts"]) =>
  prefix.every(
    (segment) =>
      isBase(segment) ||
      path.toLowerCase().includes(segment.toLowerCase()) ||
      new RegExp(`["'\`/]${escapeRegex(segment)}["'\`/]`).test(texts.get(path) ?? ""),
  );

function methodOf({ use, lines }: Scene): string | undefined {
  const called = new RegExp(`(?:[.>$]|\\b(?=\\w+\\())(${verbs})(?:Json|Async)?(?:<.*>)?\\(`, "i").exec(use.text);
  const named = new RegExp(`(?:method:\\s*["']|-X\\s*)(${verbs})\\b`, "i");
  // The options of a call follow its address, unless the call ends on this line.
  const call =
    /[{,]\s*$/.test(use.text) && use.text.includes("(") ? lines.slice(use.line - 1, use.line + 2) : [use.text];
  return (called ?? named.exec(call.join(" ")))?.[1]?.toLowerCase();
}

/** The longest fixed part, of those that went if any did. */
function spellings({ name, to = "" }: Withdrawn): string[] {
  const fixed = segmentsOf(name).filter((segment) => !isBase(segment) && !segment.includes(any));
  const lost = fixed.filter((segment) => !segmentsOf(to).includes(segment));
  return (lost.length ? lost : fixed).sort((a, b) => b.length - a.length).slice(0, 1);
}

export const routes: Contract = {
  kind: "route",
  noun: "route",
  providers,
  consumers: [
    {
      files: code,
      line: /(fetch|useSWR|request|axios|\bhttp|client|\bapi|ajax|(\b|_)(get|post|put|patch|del|delete)\b|url|endpoint|action=).*NAME/i,
    },
    { files: code, line: /\/api\/.*NAME/ },
    { files: anyFile, line: /\b(curl|wget|proxy_pass|location|reverse_proxy|Path(Prefix)?[=(]).*NAME/ },
    inApiDescription(/^[ \t]*["']?\/\S*NAME\S*:/),
    { files: /\.ya?ml$/, line: /\bpath:.*NAME/, when: /httpGet:|kind: (Ingress|HTTPRoute)/ },
    { files: /\.conf(ig)?\.\w+$/, line: /^\s*["']\^?\/\S*NAME\S*["']:/, when: /\bproxy\b/i },
    { files: anyFile, line: /["'`]\S*\/NAME/, doubtful: true },
  ],
  removal: "unless code is added",
  spellings,
  judge(scene) {
    const { gone, use, providers: others, texts } = scene;
    const method = methodOf(scene);
    const takes = ({ owner }: Entry) => !method || !owner || owner.toLowerCase() === method;
    const path = pathsOn(use.text).find((one) => prefixOf(one, gone));
    const prefix = path && prefixOf(path, gone);
    if (!prefix || !takes(gone) || others.some((one) => one.path === use.path && one.line === use.line))
      return "unrelated";
    const rivals = others.flatMap((other) => {
      // A parameter or a shorter prefix that happens to cover the old path was not written for it.
      const isMeant =
        other.name === gone.to || spellings(gone).some((word) => other.name.toLowerCase().includes(word.toLowerCase()));
      const before =
        isMeant && takes(other) && prefixOf(path, { ...other, open: other.open && (gone.open || !gone.to) });
      return before ? [isMountedAt(before, other, texts)] : [];
    });
    if (rivals.includes(true)) return "unrelated";
    if (!isMountedAt(prefix, gone, texts)) return rivals.length ? "unrelated" : "doubtful";
    return rivals.length ? "doubtful" : "proven";
  },
};
