# What rules say in several languages. A rule such as `go/weak-hash` takes each key that it lacks from the entries that
# hold its name or its id. In any rule's `regex`, `{{name}}` stands for one of these terms.
- terms:
    # The parts of a statement may be in separate strings, so no space need come before a keyword,
    # and a written `\n` may.
    statement: select\s.+(\b|\\[nrt])from\s.+(\b|\\[nrt])where|insert\s+into|update\s+\S+\s+set|delete\s+from
    comparison: =|(?i:like)
    escaped: escape|quote|placeholder
    secret: secret|password|nonce|salt|otp|session_?id|api_?key
    password: passw(or)?d\b
    # A function that fetches a token may well wait for a random time.
    pause: sleep|delay|jitter|backoff|timeout
    # What a caught exception is called where it is dropped on purpose.
    dropped: ignored?|expected|unused|_
    file: path|file|target
    folder: root|dir|directory|folder
    request: \$_(GET|POST|REQUEST|COOKIE)

- names: [assignment-as-condition]
  title: A constant is assigned where a comparison was meant
  category: defect
  severity: high
  cwe: 481
  rationale: The variable is overwritten and the branch no longer depends on it.
  keywords: ["if (", "if("]

- names: [constant-operand]
  title: One side of a condition is a constant
  category: defect
  cwe: 571

- names: [debugger, breakpoint]
  title: A breakpoint was left in
  category: defect
  severity: high
  cwe: 489
  rationale: The process stops and waits for a terminal.
  remedy: Delete it.

- names: [empty-catch]
  title: Every exception is swallowed by an empty catch
  category: defect
  severity: low
  cwe: 390
  rationale: Any failure in the try block, expected or not, passes without a trace.
  remedy: Handle or log the exception, or say in a comment why it is safe to drop.
  advice: { comments: true }
  keywords: [catch]

- names: [encoded-twice]
  title: A value is encoded twice
  category: defect
  severity: high
  cwe: 174

- names: [error-told-by-text]
  title: An error is told apart by the words of its message
  category: defect
  severity: low
  certainty: lead
  rationale: The wording can change with any version or locale, and other errors can hold the same words.
  style: true

- names: [eval]
  title: Text is run as code
  category: security
  severity: high
  cwe: 95
  rationale: Whoever can shape the text can run any code in this process.
  keywords: [eval]

- names: [exception-not-thrown, error-not-raised, error-not-thrown]
  title: An exception is made but not thrown
  category: defect
  severity: high
  cwe: 390
  rationale: The code carries on as if nothing were wrong.
  remedy: Add `throw`.

- names: [identical-branches]
  title: Both branches do the same
  category: defect
  severity: medium
  rationale: The condition has no effect, which usually means that one branch was copied and not edited.
  remedy: Correct the branch that should differ, or drop the condition.
  keywords: [else, "? "]

- names: [insecure-temp-file]
  category: security
  severity: medium
  cwe: 377
  rationale: Another process can create the file between the choice of the name and its use.
  keywords: [mktemp, tmpnam, tempnam]

- names: [prefix-as-containment]
  title: A prefix test stands for a path containment check
  category: security
  severity: medium
  certainty: lead
  cwe: 22
  rationale: "`/srv/app-secrets` starts with `/srv/app`, so a path outside the folder passes."

- names: [print-stack-trace]
  title: printStackTrace bypasses the log
  category: maintainability
  severity: low
  rationale: The trace goes to standard error with no time, level or context, and the code carries on.
  remedy: Pass the exception to the logger, or throw it on.
  style: true
  keywords: [printStackTrace]

- names: [return-in-finally]
  category: defect
  severity: medium
  cwe: 584
  rationale: It replaces whatever the try block returned or threw.
  remedy: Move the return after the try statement.

- names: [shell-concatenation]
  title: A value is built into a shell command
  category: security
  severity: high
  cwe: 78
  rationale: The shell reads spaces, quotes and semicolons in the value as syntax, so the value can run its own commands.
  remedy: Run the program itself, with each argument on its own.

- names: [sql-concatenation, sql-interpolation]
  title: A value is built into SQL text
  category: security
  severity: high
  cwe: 89
  rationale: A value that holds a quote changes the meaning of the statement.
  remedy: Put a placeholder in the statement and pass the value as a parameter.
  keywords: [select, insert, update, delete, where]

- names: [string-identity]
  title: Strings are compared by identity
  category: defect
  severity: high
  cwe: 597

- names: [tls-check-disabled]
  title: TLS certificates are not checked
  category: security
  severity: high
  cwe: 295
  rationale: Anyone on the network path can pose as the server.

- names: [unreachable-code]
  title: This statement can never run
  category: defect
  severity: medium
  cwe: 561
  remedy: Move it up, or delete it.

- names: [weak-hash]
  title: A broken hash function is used
  category: security
  severity: medium
  certainty: lead
  cwe: 328
  rationale: MD5 and SHA-1 have practical collisions, and are too fast for passwords.
  remedy: Use SHA-256, or PBKDF2, bcrypt or Argon2 for passwords.
  keywords: [md2, md5, sha]

- names: [weak-password-hash]
  title: A password is hashed with a fast hash
  category: security
  severity: high
  cwe: 916
  rationale: Billions of guesses a second can be tried against a leaked hash.
  keywords: [passw]

- names: [weak-random]
  title: A secret comes from a predictable generator
  category: security
  severity: high
  cwe: 338
  keywords: [rand, uniqid]

# What only some languages have in common.
- names: [java/empty-catch, kotlin/empty-catch]
  title: An exception is swallowed by an empty catch
  rationale: The failure passes without a trace.

- names: [csharp/empty-catch, php/empty-catch, python/swallowed-exception]
  remedy: Catch only what you expect, log it, or say in a comment why it is safe to drop.

- names: [java/exception-not-thrown, js/error-not-thrown]
  message: "`$TYPE` is made but not thrown"

- names: [java/shell-concatenation, kotlin/shell-concatenation]
  title: A value is built into a command line

- names: [js/shell-concatenation, python/shell-concatenation]
  message: A value is built into the shell command of `$CALL`

- names: [rust/sql-concatenation, swift/sql-interpolation]
  remedy: Put a placeholder in the statement and bind the value.

- names: [java/weak-hash, js/weak-hash]
  message: The hash $NAME is broken for security use
