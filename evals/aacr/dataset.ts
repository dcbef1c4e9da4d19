import { basename, join } from "node:path";
import { z } from "zod";
import { type Category, parseSettings, scopes } from "../../policies/index.js";
import { closing, httpClient, InputError, isFolder, messageOf, sha256 } from "../../util/index.js";
import { fileName, loadText, saveText } from "../files.js";
import type { Comment } from "../run/index.js";

export const publicDataset = "https://raw.githubusercontent.com/alibaba/aacr-bench/main/dataset/";

export interface PullRequest {
  id: string;
  /** Absent for a commit from a repository's own history, whose `number` is its hash. */
  url?: string;
  /** `OWNER/NAME`. */
  repository: string;
  number: number | string;
  language: string;
  /** Changed lines. */
  size: number;
  sourceCommit: string;
  targetCommit: string;
  comments: Comment[];
}

const lineNumber = z.union([z.int(), z.string()]).nullish();
const word = z.string().nullish();

const commentSchema = z.object({
  note: z.string(),
  path: word,
  side: word,
  from_line: lineNumber,
  to_line: lineNumber,
  category: word,
  context: word,
});

const pullUrl = /^((?:https?|file):\/\/.*\/([\w.-]+\/[\w.-]+))\/pull\/(\d+)\/?$/;
export const commentedSchema = z.object({
  githubPrUrl: z.string().trim().regex(pullUrl, "expected an address that ends in OWNER/NAME/pull/NUMBER"),
  comments: z.array(commentSchema),
});

const commit = z.string().regex(/^[0-9a-f]{7,64}$/i, "expected a commit hash");
const datasetSchema = z.array(
  commentedSchema.extend({
    source_commit: commit,
    target_commit: commit,
    project_main_language: z.string().default("unknown"),
    change_line_count: z.number().default(0),
  }),
);

const categoryWords: [RegExp, Category][] = [
  [/defect/i, "defect"],
  [/security/i, "security"],
  [/performance/i, "performance"],
  [/maintainab/i, "maintainability"],
];

export function readComment(raw: z.output<typeof commentSchema>): Comment {
  const path = raw.path?.trim().replace(/^\.\//, "");
  const lines = [raw.from_line, raw.to_line].map(Number).filter((line) => Number.isInteger(line) && line > 0);
  const side = raw.side?.trim().toLowerCase() === "left" ? "base" : undefined;
  return {
    at: path && lines.length ? { path, fromLine: Math.min(...lines), toLine: Math.max(...lines), side } : undefined,
    text: raw.note.trim(),
    category: categoryWords.find(([pattern]) => pattern.test(raw.category ?? ""))?.[1],
    scope: scopes.find((scope) => raw.context?.toLowerCase().startsWith(scope)),
  };
}

/** `OWNER/NAME` as part of a file's name. */
export const flatName = (repository: string): string => repository.replace("/", "+");

/** The address of the repository that a pull request is in. */
export const remoteOf = ({ url = "" }: PullRequest): string => pullUrl.exec(url)?.[1] ?? "";

function identify(url: string): Pick<PullRequest, "id" | "repository" | "number"> {
  const [, , repository = "", number] = pullUrl.exec(url) ?? [];
  return { id: fileName(`${flatName(repository)}-${number}`), repository, number: Number(number) };
}

/** Each entry of a file in the dataset's format, with the pull request that it is about. */
export function identified<Entry extends { githubPrUrl: string }>(entries: Entry[], file: string) {
  const seen = new Set<string>();
  return entries.map((entry) => {
    const identity = identify(entry.githubPrUrl);
    if (seen.has(identity.id)) throw new InputError(`${file} lists ${entry.githubPrUrl} twice`);
    seen.add(identity.id);
    return [identity, entry] as const;
  });
}

/**
 * `source` is a folder or a base URL that holds the dataset's two files, or one such file.
 * A download is kept under `downloads`, so that a resumed run meets the same data.
 */
export async function loadDataset(
  source: string,
  part: "positive" | "negative",
  downloads: string,
): Promise<PullRequest[]> {
  const file = await locate(source, part, downloads);
  const text = await loadText(file);
  if (text === undefined) throw new InputError(`there is no dataset at ${file}`);
  return identified(parseSettings(datasetSchema, text, file), file).map(([identity, entry]) => ({
    ...identity,
    url: entry.githubPrUrl,
    language: entry.project_main_language,
    size: entry.change_line_count,
    sourceCommit: entry.source_commit,
    targetCommit: entry.target_commit,
    comments: entry.comments.map(readComment),
  }));
}

async function locate(source: string, part: string, downloads: string): Promise<string> {
  const name = `${part}_samples.json`;
  const isUrl = /^https?:\/\//i.test(source);
  const isOneFile = isUrl ? /\.json$/i.test(source) : !isFolder(source);
  if (isOneFile && part === "negative")
    throw new InputError("--dataset must be the folder with both of the dataset's files");
  if (!isUrl) return isOneFile ? source : join(source, name);
  const url = isOneFile ? source : `${source.replace(/\/$/, "")}/${name}`;
  const copy = join(downloads, sha256(url).slice(0, 12), name);
  if ((await loadText(copy)) !== undefined) return copy;
  await using client = closing(httpClient({ proxy: true }));
  try {
    const response = await client.fetch(url, { redirect: "follow", signal: AbortSignal.timeout(300_000) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    const text = await response.text();
    parseSettings(datasetSchema, text, name);
    await saveText(copy, text);
    return copy;
  } catch (error) {
    throw new InputError(`cannot download ${url} (${messageOf(error)}); point --dataset at a copy`);
  }
}

export interface Selection {
  language?: string[];
  /** `OWNER/NAME` or `NAME`. */
  repository?: string[];
  /** `NAME#NUMBER`, `OWNER/NAME#NUMBER` or an address. */
  pulls?: string[];
}

export function select<Pull extends PullRequest>(all: Pull[], selection: Selection): Pull[] {
  const repositoryNames = ({ repository }: PullRequest) => [repository, basename(repository)];
  const matching = (what: string, wanted: string[] | undefined, namesOf: (pull: PullRequest) => string[]) => {
    const has = (pull: PullRequest, name: string) =>
      namesOf(pull).some((own) => own.toLowerCase() === name.toLowerCase());
    const unknown = wanted?.find((name) => !all.some((pull) => has(pull, name)));
    if (unknown) throw new InputError(`the dataset has no ${what} "${unknown}"`);
    return (pull: PullRequest) => !wanted || wanted.some((name) => has(pull, name));
  };
  const chosen = all
    .filter(matching("language", selection.language, ({ language }) => [language]))
    .filter(matching("repository", selection.repository, repositoryNames))
    .filter(
      matching("pull request", selection.pulls, (pull) => [
        pull.id,
        pull.url ?? pull.id,
        ...repositoryNames(pull).map((name) => `${name}#${pull.number}`),
      ]),
    );
  if (!chosen.length) throw new InputError("no pull request of the dataset fits the selection");
  return chosen;
}
