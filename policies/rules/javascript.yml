- id: js/sql-concatenation
  rule:
    any:
      - kind: template_string
        regex: ({{comparison}}|\(|,)\s*['"]%?\$\{[a-z]|=\s*\$\{[a-z]
        not: { inside: { kind: call_expression, field: arguments } }
      - kind: binary_expression
        regex: ({{comparison}})\s*['"]?%?['"]\s*\+\s*[a-z]|[(,]\s*'"\s*\+\s*[a-z]
    regex: (?is)^.\s*({{statement}})\s
    not: { regex: "(?i){{escaped}}" }
  examples:
    invalid:
      - "db.query(`SELECT * FROM users WHERE id = ${id}`)"
      - 'q = "DELETE FROM users WHERE id = " + id'
      - 'q = "SELECT name " + "FROM users " + "WHERE id = " + id'
    valid:
      - "sql`SELECT * FROM users WHERE id = ${id}`"
      - "db.query(`SELECT * FROM ${table} WHERE id = ?`, [id])"

- id: js/shell-concatenation
  remedy: Use `execFile` or `spawn` with an array of arguments.
  keywords: [exec]
  rule:
    kind: call_expression
    all:
      - { has: { field: function, pattern: $CALL } }
      - { has: { field: arguments, has: { nthChild: 1, pattern: $COMMAND } } }
    inside: { kind: program, stopBy: end, regex: child_process }
  constraints:
    CALL:
      regex: '^((cp|child_?[pP]rocess|require\(.(node:)?child_process.\))\.)?exec(Sync|Async)?$'
    COMMAND:
      regex: '(?s)^(`.*\$\{[a-z]|["''].*["'']\s*\+\s*[a-z])'
      not: { regex: "(?i)escape|quote" }
  examples:
    invalid: ['import { exec } from "node:child_process"; exec(`tar xf ${name}`)']
    valid:
      - 'import { exec } from "node:child_process"; exec("ls -l")'
      - "pattern.exec(`a${name}`)"

- id: js/eval
  remedy: Parse the data, for instance with `JSON.parse`, or look the behaviour up in a table.
  advice: { drops: [eval, Function] }
  rule: { pattern: eval($CODE) }
  constraints: { CODE: { not: { kind: string } } }
  examples:
    invalid: ["eval(request.body)"]
    valid: ["eval('1')", "redis.eval(script)", "// eval(text)"]

- id: js/html-injection
  title: A value is written into a page as HTML
  message: "`$VALUE` is written into the page as HTML"
  category: security
  severity: high
  certainty: lead
  cwe: 79
  rationale: Markup in the value runs as part of the page.
  remedy: Set `textContent`, or sanitize the value first.
  advice: { drops: [insertAdjacentHTML, write, writeln] }
  keywords: [innerHTML, document.write]
  rule:
    any:
      - { pattern: $E.innerHTML = $VALUE }
      - { pattern: $E.innerHTML += $VALUE }
      - { pattern: document.write($VALUE) }
  constraints: { VALUE: { not: { any: [{ kind: string }, { regex: "(?i)sanitize|escape|^`[^$]*`$" }] } } }
  examples:
    invalid: ["box.innerHTML = `<b>${name}</b>`"]
    valid: ["box.innerHTML = ''", "a.innerHTML = sanitize(b)"]

- id: js/tls-check-disabled
  remedy: Keep the check, and pass your own authority's certificate as `ca`.
  keywords: [rejectUnauthorized]
  rule:
    kind: pair
    regex: '^["'']?rejectUnauthorized["'']?\s*:\s*false$'
    not: { inside: { any: [{ kind: if_statement }, { kind: ternary_expression }], stopBy: end } }
  examples:
    invalid: ["new Agent({ rejectUnauthorized: false })"]
    valid: ["x = { rejectUnauthorized: true }", "if (insecure) x = { rejectUnauthorized: false }"]

- id: js/weak-hash
  remedy: Use SHA-256, or scrypt for passwords.
  rule: { any: [{ pattern: $C.createHash($NAME) }, { pattern: createHash($NAME) }] }
  constraints: { NAME: { regex: "(?i)^.(md5|sha-?1).$" } }
  examples: { invalid: ["crypto.createHash('md5')"], valid: ["createHash('sha256')"] }

- id: js/weak-random
  title: A secret comes from Math.random
  message: "`$NAME` comes from Math.random, which can be predicted"
  rationale: A few outputs of `Math.random` give away all the others.
  remedy: Use `crypto.randomUUID` or `crypto.getRandomValues`.
  rule:
    pattern: Math.random()
    inside:
      any: [{ kind: variable_declarator }, { kind: function_declaration }]
      stopBy: end
      has:
        field: name
        pattern: $NAME
        regex: "(?i)(token|{{secret}})$"
    all:
      - inside:
          any: [{ kind: expression_statement }, { kind: return_statement }, { kind: variable_declarator }]
          stopBy: end
          not: { regex: "(?i){{pause}}" }
  examples:
    invalid:
      - const resetToken = Math.random().toString(36)
      - "function makeToken() { setTimeout(expire, 9); return Math.random() }"
    valid:
      - const jitter = Math.random()
      - "async function refreshToken() { await sleep(Math.random() * 500) }"
      - "const fetchToken = () => { const backoff = Math.random() }"

- id: js/empty-catch
  title: An error is swallowed by an empty catch
  style: true
  remedy: Handle or log the error, or say in a comment why it is safe to drop.
  rule: { kind: catch_clause, regex: '^catch\s*\(\s*[a-z]', has: { field: body, regex: '^\{\s*\}$' } }
  examples:
    invalid: ["try { save() } catch (error) {}"]
    valid: ["try { save() } catch { /* best effort */ }"]

- id: js/async-foreach
  title: Nothing waits for an async forEach callback
  message: Nothing waits for the async callback of `$LIST.forEach`
  category: defect
  severity: medium
  rationale: "`forEach` drops the promises, so later code runs too early and a rejection goes unhandled."
  remedy: Use `for...of` with `await`, or `Promise.all` over `map`.
  advice: { drops: [forEach] }
  keywords: [forEach]
  rule: { pattern: $LIST.forEach($CALLBACK) }
  constraints: { CALLBACK: { regex: '^async\b', has: { kind: await_expression, stopBy: end } } }
  examples:
    invalid: ["rows.forEach(async (row) => { await save(row) })"]
    valid: ["rows.forEach((row) => save(row))"]

- id: js/async-predicate
  title: An async function is used as a test
  message: "`$METHOD` gets an async callback, whose promise is always truthy"
  category: defect
  severity: high
  rationale: The array method looks at the promise and not at what it resolves to, so every element passes.
  remedy: Await the answers with `Promise.all` first, then test them.
  keywords: ["(async", "  async (", "\tasync ("]
  rule: { pattern: $LIST.$METHOD($CALLBACK), not: { inside: { kind: await_expression } } }
  constraints:
    METHOD: { regex: ^(filter|some|every|find|findIndex)$ }
    CALLBACK: { regex: '^async\b' }
  examples:
    invalid: ["users.filter(async (user) => isActive(user))", "users.some(\n  async (user) => isActive(user),\n)"]
    valid: ["users.map(async (user) => load(user))"]

- id: js/async-executor
  title: An async promise executor can lose its error
  category: defect
  severity: medium
  rationale: When the executor throws, the promise never settles and the rejection goes unhandled.
  remedy: Drop the wrapper and use the async function itself.
  advice: { drops: [Promise, resolve, reject] }
  keywords: ["new Promise"]
  rule: { pattern: new Promise($RUN) }
  constraints: { RUN: { regex: '^async\b', not: { has: { kind: catch_clause, stopBy: end } } } }
  examples:
    invalid: ["new Promise(async (done) => done(await load()))"]
    valid: ["new Promise((done) => wait(done))"]

- id: js/constant-operand
  message: "`$CONSTANT` in this condition is a constant, not a test"
  severity: medium
  rationale: The condition does not test what it seems to. Often a comparison or a pair of brackets is missing.
  remedy: Compare each value on its own, and bracket the part that was meant to go first.
  keywords: ["|| '", '|| "', "&& '", '&& "', "|| true", "|| false", "&& true", "&& false"]
  rule:
    kind: binary_expression
    all:
      - has: { field: operator, regex: '^(\|\||&&)$' }
      - has:
          field: right
          pattern: $CONSTANT
          any: [{ kind: string }, { kind: "true" }, { kind: "false" }]
    inside:
      any:
        - { kind: ternary_expression, has: { field: condition, regex: '\|\||&&' } }
        - { kind: parenthesized_expression, inside: { kind: if_statement } }
    nthChild: 1
  examples:
    invalid: ["if (mode === 'a' || 'b') run()"]
    valid: ["name = given || 'b'", "x = a || b ? c || 'd' : e"]

- id: js/array-as-condition
  title: An array is tested for truth
  message: "`$LIST` is an array, which is true even when it is empty"
  category: defect
  severity: medium
  cwe: 571
  rationale: The condition has the same outcome whatever the array holds.
  remedy: Test what was meant, or drop the condition. A `length` test will not do after `split`, which gives one piece even for an empty string.
  keywords: [".filter(", ".map(", ".split(", "Object.keys("]
  rule:
    kind: parenthesized_expression
    regex: ^\(!?\w+\)$
    has: { stopBy: end, kind: identifier, pattern: $LIST }
    inside:
      kind: if_statement
      follows:
        stopBy: end
        kind: lexical_declaration
        regex: ^const
        has:
          all:
            - has: { field: name, pattern: $LIST }
            - has:
                field: value
                kind: call_expression
                has: { field: function, regex: '\.(filter|map|split)$|^Object\.keys$', not: { regex: '\?\.' } }
  examples:
    invalid: ["const late = orders.filter(isLate); if (late) warn();"]
    valid:
      ["const late = orders?.filter(isLate); if (late) warn();", "const late = orders.find(isLate); if (late) warn();"]

- id: js/assignment-as-condition
  remedy: Compare with `===`.
  rule:
    kind: assignment_expression
    has:
      field: right
      any:
        - { kind: string }
        - { kind: number }
        - { kind: "true" }
        - { kind: "false" }
        - { kind: "null" }
    inside: { kind: parenthesized_expression, inside: { kind: if_statement } }
  examples: { invalid: ["if (role = 'admin') grant()"], valid: ["if ((row = next())) use(row)"] }

- id: js/identical-branches
  rule:
    any: [{ kind: if_statement }, { kind: ternary_expression }]
    all:
      - has: { field: consequence, pattern: $A }
      - has:
          field: alternative
          any: [{ pattern: $A }, { kind: else_clause, has: { pattern: $A } }]
  examples:
    invalid: ["x = wide ? 10 : 10", "if (a) { go(1) } else { go(1) }"]
    valid: ["x = wide ? 10 : 20"]

- id: js/error-not-thrown
  title: An error is made but not thrown
  keywords: [Error, Exception]
  rule: { pattern: new $TYPE($$$ARGUMENTS), inside: { kind: expression_statement } }
  constraints: { TYPE: { regex: (Error|Exception)$ } }
  fix: throw new $TYPE($$$ARGUMENTS)
  examples:
    invalid: ["if (!user) new Error('no user');"]
    valid: ["throw new Error('no user');"]

- id: js/child-error-unhandled
  title: A child process has no error listener
  message: "`$CHILD` is awaited through its exit event but has no `error` listener"
  category: defect
  severity: medium
  cwe: 248
  rationale: When the program cannot be started, Node throws the unheard `error` event and ends this process.
  remedy: Listen for `error` and report it as you do a bad exit.
  keywords: ["spawn("]
  rule:
    kind: variable_declarator
    all:
      - { has: { field: name, pattern: $CHILD } }
      - { has: { field: value, regex: '^((cp|child_?[pP]rocess)\.)?spawn\(' } }
    inside:
      inside:
        regex: '\.(on|once)\(\s*.(close|exit).,'
        not: { regex: '\(\s*["''`]error["''`]' }
  examples:
    invalid: ["const git = spawn('git'); git.on('close', done);"]
    valid: ["const git = spawn('git'); git.on('close', done); git.on('error', fail);"]

- id: js/debugger
  title: A debugger statement was left in
  severity: medium
  tests: true
  rationale: It halts the program for anyone who has developer tools open.
  keywords: [debugger]
  rule: { kind: debugger_statement }
  fix: ""
  examples: { invalid: ["debugger;"], valid: ["log('debugger')"] }

- id: js/focused-test
  title: A focused test turns the others off
  message: "`$RUNNER.only` turns the other tests off"
  category: defect
  severity: medium
  tests: true
  rationale: The run stays green while the other tests in the file are skipped.
  remedy: Remove `.only`.
  keywords: [".only"]
  rule:
    pattern: $RUNNER.only
    inside: { kind: call_expression, has: { field: arguments, regex: '^\(\s*["''`]' } }
  constraints: { RUNNER: { regex: ^(describe|it|test|suite)$ } }
  fix: $RUNNER
  examples:
    invalid: ["it.only('adds', run)"]
    valid: ["it('adds', run)", "const pick = solo ? it.only : it"]

- id: js/assertion-without-matcher
  title: This expect checks nothing
  category: defect
  severity: medium
  tests: true
  rationale: Without a matcher that is called, the test passes for every value.
  remedy: Call a matcher, such as `.toBe(true)`.
  keywords: ["expect("]
  rule:
    kind: expression_statement
    regex: ^expect\(
    has:
      any:
        - pattern: expect($VALUE)
        - { kind: member_expression, has: { field: property, regex: "^to[A-Z]" } }
  examples:
    invalid: ["expect(sum === 3);", "expect(sum).toBeDefined;"]
    valid: ["expect(sum).toBe(3);"]

- id: js/var
  title: var is used where the code around uses let and const
  message: "`$NAME` is declared with `var` where the code around uses `let` and `const`"
  category: maintainability
  severity: low
  style: true
  rationale: A `var` is visible in the whole function and shared by every turn of a loop.
  remedy: Use `const`, or `let` if it is assigned again.
  keywords: ["var "]
  rule:
    kind: variable_declaration
    has: { kind: variable_declarator, has: { field: name, pattern: $NAME } }
    inside: { kind: program, stopBy: end, regex: '(?m)^\s*(let|const) ' }
    not: { inside: { regex: '^declare\s', stopBy: end } }
  examples: { invalid: ["const a = 1;\nvar b = 2;"], valid: ["var a = 1;\nvar b = 2;"] }

- id: js/error-told-by-text
  message: An error is told apart by the words $WORDS in its message
  remedy: Drop the test of the words, and test the error's class or code.
  keywords: [.message]
  rule:
    kind: call_expression
    all:
      - has: { field: function, regex: '^\(?(e|err|error|\w+Error)( as \w+\))?\??\.message\??\.(includes|startsWith)$' }
      - has: { field: arguments, has: { kind: string, pattern: $WORDS, regex: '\w \w' } }
  examples:
    invalid: ["if (error.message.includes('not found')) skip()"]
    valid: ["if (error.code === 'ENOENT') skip()", "commit.message.includes('skip ci')"]

- id: js/encoded-twice
  message: "`$VALUE` is encoded here, and again by the call that takes it"
  rationale: The receiver decodes it once, so `a b` arrives as `a%20b`.
  remedy: Pass the plain value.
  advice: { drops: [encodeURIComponent, encodeURI] }
  keywords: [encodeURI]
  rule:
    pattern: encodeURIComponent($VALUE)
    inside:
      any:
        - { kind: arguments, inside: { regex: '^[\w.]*[sS]earchParams\.(set|append)\(' } }
        - { kind: pair, inside: { inside: { inside: { regex: '^new URLSearchParams\(' } } } }
  examples:
    invalid: ["url.searchParams.set('q', encodeURIComponent(q))", "new URLSearchParams({ q: encodeURIComponent(q) })"]
    valid: ["url = `/find?q=${encodeURIComponent(q)}`"]

- id: js/prefix-as-containment
  message: "`$PATH.startsWith($ROOT)` also accepts a sibling folder whose name starts the same"
  remedy: Compare with the folder and a separator, or test that `path.relative` does not lead upwards.
  keywords: [startsWith]
  rule:
    pattern: $PATH.startsWith($ROOT)
    inside: { kind: unary_expression }
    not: { inside: { kind: statement_block, stopBy: end, regex: '\bsep\b|endsWith\(' } }
  constraints:
    PATH: { regex: "(?i)path|resolve|file" }
    ROOT: { regex: '(?i)^[\w.]*({{folder}}|cwd)(\(\))?$' }
  examples:
    invalid: ["if (!filePath.startsWith(rootDir)) refuse()"]
    valid: ["if (!filePath.startsWith(rootDir + path.sep)) refuse()", "if (!name.startsWith(prefix)) skip()"]
