import { escapeRegex } from "../../../util/index.js";
import { familyOf } from "../languages/index.js";
import { hasWord } from "../source/expressions.js";
import { anyLetters } from "../source/letters.js";
import { endAlike, isDistinctive, wordsOf } from "../source/words.js";
import { caseStyles, code, headersAbove, inApiDescription, listedForms, protoFile, withName } from "./forms.js";
import type { ConsumerForm, Contract, Files, ProviderForm, Scene, Verdict } from "./types.js";

const typeHeader = anyLetters(
  /^[ \t]*(?:\w+(?:\(\w+\))? )*?(?:type|class|struct|record|interface|input|message) (?<name>\w+)/gm,
);
const fieldsIn = (files: Files, field: RegExp, when?: RegExp): ProviderForm => ({
  files,
  read: field,
  under: typeHeader,
  when,
});

const fieldUses: ConsumerForm[] = [
  { files: code, line: /[\w)\]?]\.NAME\b|(\[|\.get\()["']NAME["']|^\s*(readonly )?["']?NAME["']?\??:/ },
  inApiDescription(/^\s*"?NAME"?:/),
];

/** Whether the line stands right inside a type or schema that is named as the field's owner is. */
const mirrorsOwner = ({ gone, use, lines }: Scene) =>
  headersAbove(lines, use.line)
    .slice(0, code.test(use.path) ? 1 : 2)
    .some((header) =>
      new RegExp(`(\\b(interface|type|class|on) I?|^\\s*"?(\\w+\\.)?)${gone.owner}\\b(?!\\()`).test(header),
    );

/** A field is known by its name alone, so it takes the owner's name or the other fields to tie a line to it. */
function judgeField(scene: Scene): Verdict {
  const { gone, use, lines, providers } = scene;
  const namesakes = providers.filter(({ name }) => name === gone.name);
  if (namesakes.some(({ owner }) => owner === gone.owner)) return mirrorsOwner(scene) ? "doubtful" : "unrelated";
  if (mirrorsOwner(scene)) return "proven";
  if (namesakes.length || !isDistinctive(gone.name)) return "unrelated";
  const text = lines.join("\n");
  const siblings = providers.filter(({ owner, path }) => path === gone.path && owner === gone.owner);
  // A common name counts too when it is read from the same object.
  const object = new RegExp(`[\\w$.?]+\\.(?=${escapeRegex(gone.name)}\\b)`).exec(use.text)?.[0];
  const seen = siblings.filter(({ name }) =>
    isDistinctive(name) ? hasWord(text, name) : object && hasWord(text, object + name),
  );
  const isTied = seen.length > 1 && seen.some(({ name }) => isDistinctive(name));
  return hasWord(text, gone.owner ?? "") || isTied ? "proven" : "doubtful";
}

export const serializedFields: Contract = {
  kind: "wire-name",
  noun: "JSON field",
  providers: listedForms(({ wireName }) => wireName).map(({ files, form }) => fieldsIn(files, form)),
  consumers: [...fieldUses, { files: code, line: /(json:|\(|= )"NAME[",]/, doubtful: true }],
  // Without its tag, a field is sent under its own name.
  removal: "doubtful",
  judge(scene) {
    const { gone, use } = scene;
    const verdict = judgeField(scene);
    if (familyOf(use.path) !== familyOf(gone.path)) return verdict;
    // In its own language the field goes by its declared name, which the compiler checks.
    return gone.to && verdict !== "unrelated" && use.text.includes(`"${gone.name}`) ? "doubtful" : "unrelated";
  },
};

/** Code reaches these fields through generated types, so a field that it declares itself is another one. */
function judgeGenerated(scene: Scene): Verdict {
  const { gone, use, mentions } = scene;
  const verdict = judgeField(scene);
  if (verdict === "unrelated") return verdict;
  // In an API description, a capital starts the name of a message.
  if (!code.test(use.path)) return /^\W*[a-z]/.test(use.text) ? verdict : "unrelated";
  const word = `(?:${caseStyles(gone.name).join("|")})`;
  const declares = new RegExp(`^\\s*(\\w+ )*${word}(\\??:\\s*[\\w[\\]<>| ]+;|\\s+[*[\\]\\w.]+(\\s+\`.*)?$|;)`);
  if (mentions.some(({ path, text }) => familyOf(path) === familyOf(use.path) && declares.test(text)))
    return "unrelated";
  const receiver = anyLetters(`(\\w+)\\??\\.${word}\\b`).exec(use.text)?.[1] ?? "";
  return endAlike(receiver, gone.owner ?? "") ? verdict : "doubtful";
}

export const protobufFields: Contract = {
  kind: "wire-name",
  noun: "protobuf field",
  providers: [fieldsIn(protoFile, /^[ \t]*(?:\w+ )?(?:map<.*>|[\w.]+) +(?<name>[a-z]\w*) *= *\d/gm)],
  consumers: fieldUses,
  removal: "proven",
  spellings: ({ name }) => (isDistinctive(name) ? caseStyles(name) : []),
  judge: judgeGenerated,
};

const graphqlFiles = /\.(graphqls?|gql)$/;
/** How code opens a string of GraphQL. */
const graphqlString = /(?:(?:gql|graphql)\(?\s*[`"]|#graphql)/;
const operation = new RegExp(`\\b(query|mutation|subscription|fragment)\\b[^\\n;=]*[{(]|${graphqlString.source}`);
const typesInCode = new RegExp(`${graphqlString.source}\\s+(extend )?type \\w`);
const selection = /^\s*(\w+:\s*)?NAME\s*([({@].*)?$|\{[\w\s]*\bNAME\b[\w\s]*[{}]\s*\}/;

export const graphqlFields: Contract = {
  kind: "wire-name",
  noun: "GraphQL field",
  providers: [
    fieldsIn(graphqlFiles, /^(?: {2}| {4}|\t)(?<name>\w+)(?:\(|: *[[A-Z])/gm, /^(extend )?(type|interface) \w/m),
    fieldsIn(code, /^[ \t]+(?<name>\w+)(?:\(.*\))?: *\[?[A-Z]\w*!?\]?!?$/gm, typesInCode),
  ],
  consumers: [
    { files: graphqlFiles, line: selection, when: operation },
    { files: code, line: selection, when: graphqlString },
  ],
  removal: "unless code is added",
  judge(scene) {
    const { gone, use, lines, providers } = scene;
    const headers = headersAbove(lines, use.line);
    const isSelected = [...headers, use.text].some((text) => operation.test(text));
    const namesakes = providers.filter(({ name }) => name === gone.name);
    if (!isSelected || namesakes.some(({ owner }) => owner === gone.owner)) return "unrelated";
    if (headers[0]?.includes(` on ${gone.owner} `)) return "proven";
    if (namesakes.length) return "unrelated";
    return isDistinctive(gone.name) ? "proven" : "doubtful";
  },
};

const eventName = "[\\w:./-]+?";
const sending =
  /(?:\b(?:emit\w*|publish\w*|dispatch|trigger|broadcast|fire)|new CustomEvent)(?:<.*>)?\(\s*(?:[\w.]+,\s*)?["'`]NAME["'`]/i;
const listening = /\b(?:on|once|subscribe|listen|add(?:Event)?Listener)(?:<.*>)?\(\s*(?:[\w.]+,\s*)?["'`]NAME["'`]/i;
const inTemplate = /(?:\s@|\bv-on:|\bon:)NAME[=.]/;

/** Each side of an event depends on the other, so there is a contract each way. */
const events = (own: RegExp[], other: RegExp[]): Contract => ({
  kind: "wire-name",
  noun: "event",
  providers: own.map((form) => ({ files: code, read: withName(form, `(?<name>${eventName})`, "gi") })),
  consumers: other.map((line) => ({ files: code, line })),
  // An event that nobody hears is harmless, and one that nobody here sends may come from a library.
  removal: "doubtful",
  spellings: ({ name, to }) => (isDistinctive(name) && (to || own.includes(sending)) ? [name] : []),
  judge({ gone, mentions, providers }) {
    const same = (name: string) => wordsOf(name).join() === wordsOf(gone.name).join();
    if (providers.some(({ name }) => same(name))) return "unrelated";
    // Any other line that names it may hand it to a helper on the side that seems to be gone.
    const forms = other.map((form) => withName(form, eventName, "i"));
    const isNamed = (text: string) => text.split(/["'`]/).includes(gone.name) && !forms.some((form) => form.test(text));
    return mentions.some(({ text }) => isNamed(text) && !/\b(off|remove\w*Listener|unsubscribe)\(/.test(text))
      ? "doubtful"
      : "proven";
  },
});

export const eventsSent = events([sending], [listening, inTemplate]);
export const eventsHeard = events([listening, inTemplate], [sending]);
