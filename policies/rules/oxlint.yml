# Which of oxlint's rules are reported, and as what. The keys are described in mcp-servers/analyzers/lint/rules.ts.
- id: js/nan-comparison
  codes: [use-isnan]
  title: A comparison with NaN never depends on the value
  keepsTitle: true
  category: defect
  severity: high
  cwe: 570
  rationale: NaN is unequal to everything, itself included.
  remedy: Use `Number.isNaN`.
  examples: { invalid: ["if (total === NaN) stop()"], valid: ["total = value ?? NaN"] }

- id: js/fresh-object-comparison
  codes: [no-constant-binary-expression]
  message: newly constructed
  title: A value is compared with a new array or object
  keepsTitle: true
  category: defect
  severity: high
  cwe: 570
  rationale: Arrays and objects compare by identity, so nothing is ever equal to a new one.
  remedy: Test the length or the contents.
  examples: { invalid: ["if (rows === []) stop()"], valid: ["rows = rows || []"] }

- id: js/constant-expression
  codes: [no-constant-binary-expression, oxc/bad-comparison-sequence, oxc/bad-min-max-func, oxc/bad-char-at-comparison]
  unless: \b(true|false|[01]) (&&|\|\|)|(&&|\|\|) (true|false)\b|[`"']\s*(\|\||\?\?)
  title: An expression does not depend on what it seems to test
  category: defect
  severity: medium
  cwe: 571
  rationale: Its outcome is the same for every value, so the case that it was written for is never handled.
  remedy: Bracket the part that was meant to go first, or test the value before it is converted.
  examples:
    invalid: ["n = Number(text) ?? 10", "ok = a + b ?? 0", "ok = a === b === c", "n = Math.min(Math.max(n, 100), 0)"]
    valid: ["n = Number(text ?? 10)", "page = false && <Draft />", "host = '__HOST__' || own"]

- id: js/typeof-typo
  codes: [valid-typeof]
  unless: '["'']unknown["'']'
  title: typeof is compared with a name that it never returns
  keepsTitle: true
  category: defect
  severity: high
  cwe: 570
  rationale: The comparison has the same result for every value.
  remedy: Use one of the eight type names, or `Array.isArray` and `=== null`.
  examples: { invalid: ["typeof rows === 'array'"], valid: ["typeof rows === 'object'"] }

- id: js/negated-operand
  codes: [no-unsafe-negation]
  title: The negation applies to the left side alone
  category: defect
  severity: high
  cwe: 783
  rationale: "`!` binds tighter than `in` and `instanceof`, so it is true or false that gets tested."
  remedy: Put brackets around the whole test.
  examples: { invalid: ["if (!key in cart) add()"], valid: ["if (!(key in cart)) add()"] }

- id: js/return-in-finally
  codes: [no-unsafe-finally]
  unless: \bthrow\b
  title: A return in finally discards the error
  keepsTitle: true
  examples:
    invalid: ["function f() { try { run() } finally { return 1 } }"]
    valid: ["function f() { try { return run() } finally { close() } }"]

- id: js/unreachable-code
  codes: [no-unreachable]
  unless: ^\s*(break|return|throw)\b
  keepsTitle: true
  rationale: Every path leaves the block before it.
  examples:
    invalid: ["function f() { return 1; close(); }", "function f() { if (a) return 1; else throw b;\nclose(); }"]
    valid: ["function f() { if (a) return 1; close(); }", "function f() { switch (a) { case 1: return 1;\nbreak; } }"]

- id: js/repeated-branch
  codes: [no-dupe-else-if, no-duplicate-case]
  title: An earlier branch takes every case of this one
  keepsTitle: true
  category: defect
  severity: medium
  cwe: 561
  rationale: This branch never runs, which usually means that its test was copied and not edited.
  remedy: Correct the test, or delete the branch.
  examples:
    invalid: ["if (a) one(); else if (a) two();", "switch (a) { case 1: one(); break; case 1: two(); }"]
    valid: ["if (a) one(); else if (b) two();"]

- id: js/constant-assigned
  codes: [no-const-assign]
  title: A constant is assigned again
  category: defect
  severity: high
  rationale: The assignment throws a TypeError.
  remedy: Declare it with `let`, or use another variable.
  examples: { invalid: ["const total = 0; total += 1"], valid: ["let total = 0; total += 1"] }

- id: js/always-throws
  codes: [no-this-before-super, no-invalid-regexp, no-new-native-nonconstructor, oxc/bad-replace-all-arg]
  title: This throws whenever it runs
  category: defect
  severity: high
  rationale: The language refuses it at run time, whatever the values are.
  remedy: Correct what the title names.
  examples:
    invalid:
      - "class A extends B { constructor() { this.a = 1; super() } }"
      - "new RegExp('(')"
      - "text.replaceAll(/a/, 'b')"
    valid: ["text.replaceAll(/a/g, 'b')"]

- id: js/listener-not-removed
  codes: [unicorn/no-invalid-remove-event-listener]
  title: removeEventListener is given a new function
  keepsTitle: true
  category: defect
  severity: medium
  rationale: Only the very function that was added can be removed, so the listener stays.
  remedy: Keep the listener in a variable, and pass that to both calls.
  examples:
    invalid: ["box.removeEventListener('click', this.close.bind(this))"]
    valid: ["box.removeEventListener('click', close)"]

- id: ts/asserted-optional-chain
  codes: [typescript/no-non-null-asserted-optional-chain]
  title: An optional chain is asserted to have a value
  keepsTitle: true
  category: defect
  severity: low
  cwe: 476
  rationale: "`?.` yields undefined by design, and `!` hides that from the compiler."
  remedy: Handle the missing case, or drop the `?` if it cannot happen.
  examples: { invalid: ["send(user?.email!)"], valid: ["send(user!.email)"] }

- id: duplicate-key
  codes: [no-dupe-keys, no-dupe-class-members, react/jsx-no-duplicate-props]
  examples:
    invalid: ["f({ a: 1, 'a': 2 })", "page = <a id='a' id='b' />"]
    valid: ["f({ get a() { return 1 }, set a(b) {} })", "class A { f(a: string): void; f(a) {} }"]

- id: unused-variable
  codes: [no-unused-vars]
  message: ^(Variable|Function) .* (declared|assigned a value) but never used
  unless: \brequire\(|\bimport\(|^\s*declare\s|^\s*(const|let) \[
  examples:
    invalid: ["export function f() { const total = g(); }", "function tidy() {}\nexport const a = 1;"]
    valid:
      ["export function f({ a, ...rest }, b) { const { c, ...more } = rest; return more; }", "import { a } from 'a';"]
