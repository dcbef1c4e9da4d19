/** Names by which an author says that a variable is meant to be unused. oxlint takes the pattern without flags. */
export const unusedOnPurpose = /^_|[uU]nused|UNUSED|[iI]gnore|IGNORE|[dD]ummy|DUMMY/;
