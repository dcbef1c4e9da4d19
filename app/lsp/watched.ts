import { type Connection, MessageType, ShowMessageNotification } from "vscode-languageserver";
import { oneLine } from "../../agent/report/index.js";
import { messageOf, unique } from "../../util/index.js";
import { diagnosticsOf, failureDiagnostic } from "./diagnostics.js";
import { type Repository, reviewSaved, type Shown } from "./reviews.js";

export const signed = (text: string): string => `Proofmark: ${oneLine(text)}`;

export function tell(connection: Connection, text: string, type: MessageType = MessageType.Info): void {
  void connection.sendNotification(ShowMessageNotification.type, { type, message: signed(text) });
}

/** Keeps the editor's diagnostics for one repository in step with its saved files. */
export class WatchedRepository {
  shown: Shown = { findings: [] };
  #published = new Set<string>();
  #asked = 0;
  #queue = Promise.resolve();
  #lastUri?: string;

  constructor(
    readonly repository: Repository,
    private readonly connection: Connection,
  ) {}

  /** One review runs at a time, and only the latest is shown. `uri` is the file that the user is at. */
  refresh(uri?: string): Promise<void> {
    this.#lastUri = uri ?? this.#lastUri;
    const turn = ++this.#asked;
    this.#queue = this.#queue.then(async () => {
      if (turn !== this.#asked) return;
      // The findings before a failure stay, since nothing has shown them to be fixed.
      const shown = await reviewSaved(this.repository).catch((error) => ({
        ...this.shown,
        trouble: `The review is incomplete: ${messageOf(error)}`,
      }));
      if (turn === this.#asked) this.#publish(shown);
    });
    return this.#queue;
  }

  #publish(shown: Shown): void {
    const byUri = diagnosticsOf(shown, this.repository.root);
    const { trouble } = shown;
    const at = this.#lastUri;
    if (trouble && trouble !== this.shown.trouble) tell(this.connection, trouble, MessageType.Warning);
    if (at) byUri.set(at, [...(byUri.get(at) ?? []), ...(trouble ? [failureDiagnostic(oneLine(trouble))] : [])]);
    this.shown = shown;

    // The user's own file comes last: when it has its answer, so have all the others.
    const uris = unique([...this.#published, ...byUri.keys()]).sort((a, b) => Number(a === at) - Number(b === at));
    for (const uri of uris) void this.connection.sendDiagnostics({ uri, diagnostics: byUri.get(uri) ?? [] });
    this.#published = new Set(uris.filter((uri) => byUri.get(uri)?.length));
  }
}
