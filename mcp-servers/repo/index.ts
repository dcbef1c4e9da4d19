export { sourceNamedBy } from "./arguments.js";
export { changeBetween, openChange, openSnapshotChange, selectorsIn } from "./change.js";
export { fieldsOf, git } from "./git.js";
export {
  addedLines,
  changedFile,
  extentOn,
  holdsLines,
  inDiff,
  isAddedIn,
  isFileOf,
  lineOn,
  linesOf,
  numberOf,
  pathOn,
  sides,
  signOf,
  spanOfLine,
  spanSide,
} from "./lines.js";
export { anyOf } from "./matcher.js";
export { hunkBreak, numberedDiff, numberedLine, numberedLines } from "./numbered.js";
export { quotableIn } from "./quotable.js";
export { findRepository } from "./repository.js";
export { isCommitId } from "./revisions.js";
export { isExample, isFixture, isMachineMade, isSurelyExample, markupFile, mayBeFixture, roleOf } from "./roles.js";
export { isCodeLeftOut, readableFiles } from "./scope.js";
export { maskSecrets } from "./secrets/find.js";
export { isMasked } from "./secrets/mask.js";
export { memorySnapshot, readLines } from "./snapshot.js";
export { joinLines, splitLines } from "./text.js";
export { repoTools } from "./tools/index.js";
export { isSafePath } from "./tree.js";
export type * from "./types.js";
export { fileRoles } from "./types.js";
