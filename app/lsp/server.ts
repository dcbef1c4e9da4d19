import {
  CodeActionKind,
  createConnection,
  ErrorCodes,
  MessageType,
  ResponseError,
  TextDocumentSyncKind,
  type WorkspaceFolder,
} from "vscode-languageserver/node";
import { version } from "../../agent/version.js";
import { hasFix } from "../../policies/index.js";
import { InputError } from "../../util/index.js";
import { actionsFor, commands, editFor } from "./actions.js";
import { source, uriOf } from "./diagnostics.js";
import { ModelWork, outcomeOf } from "./model-work.js";
import { reviewWithModel, type Settings, writeFix } from "./reviews.js";
import { signed, tell, type WatchedRepository } from "./watched.js";
import { fileOf, pathIn, Workspace } from "./workspace.js";

/** Speaks the Language Server Protocol until the editor ends it, which also ends the process. */
export function serveEditor(input: NodeJS.ReadableStream, output: NodeJS.WritableStream, settings: Settings): void {
  const connection = createConnection(input, output);
  const workspace = new Workspace(connection, settings);
  const modelWork = new ModelWork(connection);
  const buffers = new Map<string, string>();
  const viewOf = ({ shown, repository }: WatchedRepository) => ({ ...shown, root: repository.root, buffers });
  const filesOf = (folders: Pick<WorkspaceFolder, "uri">[]) => folders.flatMap(({ uri }) => fileOf(uri) ?? []);

  async function refresh(file: string | undefined, isOpen = true) {
    const watched = await workspace.around(file);
    await watched?.refresh(file && isOpen ? uriOf(file, "") : undefined);
  }

  let followsFolders = false;
  connection.onInitialize(({ workspaceFolders, rootUri, capabilities }) => {
    for (const folder of filesOf(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : [])))
      workspace.folders.add(folder);
    followsFolders = Boolean(capabilities.workspace?.workspaceFolders);
    return {
      serverInfo: { name: source, version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Full, save: true },
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.Source] },
        executeCommandProvider: { commands: Object.values(commands) },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });
  connection.onInitialized(() => {
    for (const folder of workspace.folders) void refresh(folder, false);
    if (!followsFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added }) => {
      for (const folder of filesOf(added)) workspace.folders.add(folder);
    });
  });

  connection.onDidOpenTextDocument(({ textDocument: { uri, text } }) => {
    buffers.set(fileOf(uri) ?? uri, text);
    return refresh(fileOf(uri));
  });
  connection.onDidChangeTextDocument(({ textDocument: { uri }, contentChanges }) => {
    for (const { text } of contentChanges) buffers.set(fileOf(uri) ?? uri, text);
  });
  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => void buffers.delete(fileOf(uri) ?? uri));
  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => refresh(fileOf(uri)));

  connection.onCodeAction(async (params) => {
    const file = fileOf(params.textDocument.uri);
    const watched = await workspace.around(file);
    return file && watched ? actionsFor(params, pathIn(watched.repository.root, file), viewOf(watched)) : [];
  });

  connection.onExecuteCommand(async ({ command, arguments: [uri, fingerprint, reason] = [] }) => {
    const refuse = (cause: string) => new ResponseError(ErrorCodes.InvalidParams, signed(cause));
    const watched = typeof uri === "string" ? await workspace.around(fileOf(uri)) : (await workspace.all())[0];
    if (!watched) throw refuse("this is not in a git repository of the workspace");
    const { repository } = watched;
    if (command === commands.review) {
      return modelWork.start("Proofmark review", async (watching) => {
        const warn = (text: string) => tell(connection, text, MessageType.Warning);
        const review = await reviewWithModel(repository, watching, warn);
        await watched.refresh();
        tell(connection, ...outcomeOf(review));
      });
    }

    const finding = watched.shown.findings.find((each) => each.fingerprint === fingerprint);
    if (!finding) throw refuse("that finding is no longer open");
    if (command === commands.fix) {
      const { reviewed } = watched.shown;
      return modelWork.start("Proofmark fix", async (watching) => {
        const fixed = await writeFix(repository, finding, watching);
        if (!hasFix(fixed)) throw new InputError(`no fix passed the checks. ${finding.fix}`);
        const edit = await editFor(fixed, { ...viewOf(watched), reviewed });
        const { applied } = await connection.workspace.applyEdit({ label: "Proofmark fix", edit });
        if (!applied) tell(connection, "the editor did not apply the fix", MessageType.Warning);
      });
    }
    if (command !== commands.dismiss) throw refuse(`there is no command ${command}`);
    if (typeof reason !== "string" || !reason.trim()) throw refuse("a dismissal needs a reason");
    await repository.memory.dismiss(finding, reason);
    await watched.refresh();
  });

  connection.onShutdown(() => modelWork.stop());
  connection.listen();
}
