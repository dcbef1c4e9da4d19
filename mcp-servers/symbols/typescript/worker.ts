// Runs in a worker thread: the compiler is synchronous, and large.
import { parentPort } from "node:worker_threads";
import { Project, ts } from "ts-morph";
import type { Program, Requests } from "./protocol.js";

function open({ files, links, options }: Program, lib: string[]): Project {
  const project = new Project({
    useInMemoryFileSystem: true,
    compilerOptions: {
      ...ts.convertCompilerOptionsFromJson(options ?? {}, "/").options,
      lib,
      types: [],
      allowJs: true,
      noEmit: true,
      esModuleInterop: true,
      jsx: ts.JsxEmit.Preserve,
      target: ts.ScriptTarget.ESNext,
      module: ts.ModuleKind.ESNext,
      moduleResolution: ts.ModuleResolutionKind.Bundler,
    },
    resolutionHost: () => ({
      resolveModuleNames: (names, importer) =>
        names.map((name) => {
          const path = links.get(importer.slice(1))?.get(name);
          return path && files.has(path) ? { resolvedFileName: `/${path}` } : undefined;
        }),
    }),
  });
  for (const [path, text] of files) project.createSourceFile(`/${path}`, text);
  return project;
}

const requests: Requests = {
  declarations(program, places) {
    const project = open(program, ["lib.es2022.d.ts"]);
    const checker = project.getTypeChecker().compilerObject;
    return places.map(({ path, at }) => {
      const node = project.getSourceFile(`/${path}`)?.getDescendantAtPos(at)?.compilerNode;
      const named = node && checker.getSymbolAtLocation(node);
      const symbol = named && named.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(named) : named;
      return (symbol?.declarations ?? []).map((declaration) => {
        const home = declaration.getSourceFile().fileName.slice(1);
        return {
          path: program.files.has(home) ? home : "",
          at: (ts.getNameOfDeclaration(declaration) ?? declaration).getStart(),
        };
      });
    });
  },
  errors(program, paths) {
    const compiled = open(program, ["lib.esnext.full.d.ts"]).getProgram().compilerObject;
    return paths.flatMap((path) => {
      const file = compiled.getSourceFile(`/${path}`);
      return (file ? compiled.getSemanticDiagnostics(file) : []).map(({ start = 0, code, messageText }) => ({
        path,
        line: file?.text.slice(0, start).split("\n").length ?? 1,
        code,
        message: typeof messageText === "string" ? messageText : messageText.messageText,
      }));
    });
  },
};

parentPort?.on(
  "message",
  ({ request, program, items }: { request: keyof Requests; program: Program; items: never }) => {
    parentPort?.postMessage(requests[request](program, items));
  },
);
