import { type Match, roleOf } from "../../repo/index.js";
import { anyFile, apiDescription, code, entriesMatching, listedForms, withName } from "./forms.js";
import type { ConsumerForm, Contract, ProviderForm } from "./types.js";

const variable = "(?<name>[A-Z][A-Z\\d]*(?:_[A-Z\\d]+)+|[A-Z]{5,})";
const naming = (pattern: RegExp) => withName(pattern, variable, "gm");

/** Libraries, images and runners read or set these too. */
const foreign =
  /^(AWS|AZURE|GOOGLE|GITHUB|GH|CI|DOCKER|COMPOSE|POSTGRES(QL)?|MYSQL|MARIADB|MONGO_INITDB|RABBITMQ|MINIO|NODE|NPM|OTEL|SENTRY|JAVA|SPRING|RUST|CARGO|RAILS|DJANGO|ASPNETCORE|DOTNET|XDG|LC|HTTPS?|NO)_|^[A-Z]+$/;

/** All that can set a variable, so wider than env files: `.envrc` is a script, and `app.env.ts` is code. */
const deployment =
  /(^|\/)(\.env[\w.-]*|[\w.-]*(Docker|Container|Make)file[\w.-]*)$|\.(env(\.\w+)?|ya?ml|tpl|sh|service|tf|toml)$/;
const settings = [
  /^[ \t]*(?:-\s+|export\s+|ENV\s+|Environment=)?["']?NAME["']?\s*[:=]/,
  /^[ \t]*(?:ENV|-)\s+NAME(?:\s|$)/,
  /\b(?:name|key)["']?\s*[:=]\s*["']?NAME\b/,
  /\s(?:-e|--env)[\s=]["']?NAME\b/,
];
const namedSettings = settings.map(naming);
const readings = [
  /\b[eE][nN][vV]\??\.NAME\b(?!\s*=[^=])/,
  /(?:[eE]nv(?:iron(?:ment)?(?:Variable)?)?(?:(?:\.|::)(?:get|fetch|var\w*|str|bool|int|list))?|\bENV(?:\.fetch)?)!?\s*[([:]\s*["']NAME["',]/,
];

const readers: ProviderForm[] = [
  ...readings.map((pattern) => ({ files: code, read: naming(pattern) })),
  // Most programs read through a helper or a table of their own.
  { files: code, read: naming(/["'`]NAME["'`]/) },
  { files: code, read: naming(/^[ \t]+NAME\??:\s/), when: /BaseSettings|process\.env|import\.meta\.env/ },
  ...listedForms(({ settingsClass }) => settingsClass).map(({ files, form }) => ({
    files,
    when: form.when,
    read(text: string) {
      const prefix = form.prefix.exec(text)?.[1] ?? "";
      return entriesMatching(form.field, text).map((field) => ({
        ...field,
        name: (prefix + field.name).toUpperCase(),
      }));
    },
  })),
  { files: /\.(properties|prisma)$|(^|\/)application[\w-]*\.ya?ml$/, read: naming(/(?:\$\{|env\(")NAME\b/) },
];

/** An API description lists constants in the same way. */
const notAnApi = new RegExp(`(?<![^])(?![^]*${apiDescription.source})`, "m");
const setters: ConsumerForm[] = settings.map((line) => ({ files: deployment, line, when: notAnApi }));

const ofVariables = {
  kind: "setting",
  noun: "environment variable",
  // A library may go on reading it, a deployment may set it, and a setting that nothing reads harms nobody.
  removal: "doubtful",
} as const;

/** The code that reads a variable gives it its meaning, and the files that set it depend on that. */
export const variablesRead: Contract = {
  ...ofVariables,
  providers: readers,
  consumers: setters,
  judge({ gone, use, lines, mentions, providers }) {
    if (providers.some(({ name }) => name === gone.name)) return "unrelated";
    const sets = (text: string) => namedSettings.some((form) => entriesMatching(form, text)[0]?.name === gone.name);
    // What a `.env` file sets is open to every script. Any other file sets it for itself and for the code.
    const mayRead = ({ path, text }: Match) =>
      code.test(path) || (text.includes("$") && (path === use.path || /\.env\b/.test(use.path) || !gone.to));
    const isReadOtherwise = mentions.some((one) => roleOf(one.path) === "source" && mayRead(one) && !sets(one.text));
    const setsBoth = lines.some((text) => gone.to && text.split(/\W+/).includes(gone.to));
    if (!gone.to && (isReadOtherwise || foreign.test(gone.name))) return "unrelated";
    return isReadOtherwise || setsBoth || foreign.test(gone.name) ? "doubtful" : "proven";
  },
};

/** The other way round: the last file that set a variable now sets another, and code still reads the old one. */
export const variablesSet: Contract = {
  ...ofVariables,
  providers: namedSettings.map((read) => ({ files: deployment, read })),
  consumers: [
    ...readings.map((line) => ({ files: code, line })),
    { files: anyFile, line: /\$\{?NAME\b/, doubtful: true },
  ],
  spellings: ({ name, to }) => (to ? [name] : []),
  asksForSuccessor: true,
  judge({ gone, providers, successors }) {
    if (providers.some(({ name }) => name === gone.name)) return "unrelated";
    // If something reads the new name, the file may have had its reason to switch.
    return foreign.test(gone.name) || successors.some(({ path }) => !deployment.test(path)) ? "doubtful" : "proven";
  },
};
