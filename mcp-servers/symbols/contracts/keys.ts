import { posix } from "node:path";
import { unique } from "../../../util/index.js";
import { splitLines } from "../../repo/index.js";
import { closeness } from "../paths.js";
import { isDistinctive } from "../source/words.js";
import { anyFile, code } from "./forms.js";
import type { Contract, Entry, Scene, Verdict } from "./types.js";

const keyLine = /^(\s*(?:-\s+|export\s+)?)["']?([A-Za-z_][\w.-]*|<<)["']?\s*(?:=>|[:=])(?!\/\/)\s*(.*)/;

/** Each key with the keys above it, joined by dots. Indentation shows the nesting in YAML, JSON and PHP arrays alike. */
export function keysIn(text: string): Entry[] {
  let above: { indent: number; key: string }[] = [];
  return splitLines(text).flatMap((written, index): Entry[] => {
    const line = index + 1;
    const section = /^\[+([\w.-]+)\]+\s*$/.exec(written)?.[1];
    if (section) above = [{ indent: -1, key: section }];
    if (/^\{\s*"/.test(written)) return [{ name: "", line, open: true }];
    const [, lead = "", key, value = ""] = keyLine.exec(written) ?? [];
    if (!key) return [];
    above = [...above.filter(({ indent }) => indent < lead.length), { indent: lead.length, key }];
    const name = above.flatMap((one) => (one.key === "<<" ? [] : one.key)).join(".");
    return [{ name, line, open: /^[{[]\s*\S|^\*/.test(value) }];
  });
}

/** Laravel puts the file's name before its keys. */
const keysUnderFile = (text: string, path: string) =>
  keysIn(text).map((entry) => ({ ...entry, name: `${posix.basename(path, ".php")}.${entry.name}` }));

/** Among several applications in one repository, a consumer reads the nearest file that has the key. */
function judge({ gone, use, providers }: Scene): Verdict {
  const children = `${gone.name}.`;
  const others = providers.filter(
    ({ name, open }) =>
      name === gone.name || name.startsWith(children) || (open && (!name || gone.name.startsWith(`${name}.`))),
  );
  if (others.some(({ path }) => closeness(path, use.path) >= closeness(gone.path, use.path))) return "unrelated";
  return others.length ? "doubtful" : "proven";
}

export const configKeys: Contract = {
  kind: "setting",
  noun: "config key",
  providers: [
    {
      files:
        /(^|\/)((application|bootstrap|appsettings|values|config|settings)[\w.-]*|conf(ig)?\/[\w.-]+)\.(ya?ml|json|toml|properties)$/,
      implicit: true,
      read: keysIn,
    },
    { files: /(^|\/)config\/[\w-]+\.php$/i, implicit: true, read: keysUnderFile },
  ],
  consumers: [
    { files: anyFile, line: /\$\{NAME[:}]/ },
    { files: /(^|\/)templates\//, line: /\.Values\.NAME(?![\w.])/ },
    {
      files: code,
      line: /(conf(ig)?\w*|settings|viper|\bko|env\w*)(\(\))?((\.|::|->)\w+(<.*>)?)?[([]\s*["']NAME["']/i,
    },
    { files: code, line: /["']NAME["']/, doubtful: true },
  ],
  // The deployment or a default in the code can supply it.
  removal: "doubtful",
  spellings: ({ name }) => (isDistinctive(name) ? unique([name, name.replaceAll(".", ":")]) : []),
  judge,
};

/** For a pattern: the folders whose name says that they hold translations. */
export const localeFolders = "i18n|l10n|locales?|lang|translations?";

/** Other languages fall back on English, and often keep a key for some time after it has gone from there. */
const inEnglish = (extensions: string) =>
  new RegExp(
    `(^|/)(${localeFolders}|langs|languages?|messages|intl)/(.*[/.])?en([-_]US)?([/.].*)?\\.(${extensions})$`,
    "i",
  );

/** Without the language at its top, or the ending that picks a plural form. */
const messagesIn = (text: string) =>
  keysIn(text).map((entry) => ({
    ...entry,
    name: entry.name.replace(/^en(-\w+)?\.|[_.](zero|one|two|few|many|other|plural)$/g, ""),
  }));

export const translationKeys: Contract = {
  kind: "wire-name",
  noun: "translation key",
  providers: [
    { files: inEnglish("json|ya?ml|toml"), implicit: true, read: messagesIn },
    { files: inEnglish("php"), implicit: true, read: keysUnderFile },
    { files: /(^|\/)messages(_en)?\.properties$/i, implicit: true, read: keysIn },
  ],
  consumers: [
    {
      files: code,
      line: /(\b(t[cs]?|T|tr|trans\w*|plural|getMessage|lang)|\b__)[( ]\s*([^()]*\s[?:] )?["'`]([\w-]+:)?NAME["'`]/,
    },
    { files: code, line: /(i18nKey|keypath|data-i18n)=["']NAME["']|#\{NAME[}(]|["']NAME["']\s*\|\s*trans/ },
    { files: code, line: /(label|message|title|text|i18n|translation)(Key|Id)?\s*[:=]\s*["']NAME["']/i },
    { files: code, line: /["'`]NAME["'`]/, doubtful: true },
  ],
  removal: "proven",
  spellings: ({ name }) => (isDistinctive(name) ? [name] : []),
  judge,
};
