- id: kotlin/sql-concatenation
  rule:
    kind: string_literal
    all:
      - regex: (?is)^"+\s*({{statement}})\s
      - regex: (=\s*|({{comparison}}|\(|,)\s*'%?)\$\{?[a-z]
  examples:
    invalid: ['db.query("SELECT * FROM users WHERE id = $id")']
    valid: ['db.query("SELECT * FROM $TABLE WHERE id = ?")']

- id: kotlin/shell-concatenation
  rationale: Spaces in the value become more arguments.
  remedy: Give `ProcessBuilder` each argument on its own.
  keywords: ["exec("]
  rule:
    kind: call_expression
    regex: '^Runtime\.getRuntime\(\)\.exec\(\s*"[^"]*(\$\{?[a-z]|"\s*\+\s*[a-z])'
  examples:
    invalid: ['Runtime.getRuntime().exec("tar xf $name")']
    valid: ['Runtime.getRuntime().exec("ls")']

- id: kotlin/weak-hash
  rule:
    kind: call_expression
    regex: '(?i)^MessageDigest\.getInstance\("(md5|sha-?1?)"\)$'
  examples:
    invalid: ['MessageDigest.getInstance("MD5")']
    valid: ['MessageDigest.getInstance("SHA-256")']

- id: kotlin/blocking-in-suspend
  title: A blocking call sits in a suspend function
  category: performance
  severity: medium
  rationale: It holds the dispatcher's thread, so other coroutines wait and cancellation has no effect.
  remedy: Use `delay`, or call the suspending code directly.
  keywords: [Thread.sleep, runBlocking]
  rule:
    kind: call_expression
    regex: ^(Thread\.sleep\(|runBlocking\b)
    inside:
      kind: function_declaration
      has: { kind: modifiers, regex: suspend }
      stopBy: { any: [{ kind: function_declaration }, { kind: lambda_literal }] }
  examples:
    invalid: ["suspend fun poll() { Thread.sleep(100) }"]
    valid: ["fun poll() { Thread.sleep(100) }"]

- id: kotlin/global-scope
  title: A coroutine is started with no owner
  category: defect
  severity: low
  style: true
  rationale: Nothing cancels it or sees its failure, and it keeps what it captured alive.
  remedy: Launch it in a scope that ends with its owner.
  keywords: [GlobalScope]
  rule: { kind: navigation_expression, regex: '^GlobalScope\.(launch|async)$' }
  examples: { invalid: ["GlobalScope.launch { sync() }"], valid: ["scope.launch { sync() }"] }

- id: kotlin/empty-catch
  rule:
    kind: catch_block
    regex: '^catch\s*\([^)]*\)\s*\{\s*\}$'
    not: { regex: '\(({{dropped}})\s*:' }
  examples:
    invalid: ["try { save() } catch (e: IOException) {}"]
    valid: ["try { save() } catch (_: IOException) {}", "try { save() } catch (unused: IOException) {}"]

- id: kotlin/print-stack-trace
  rule: { pattern: $ERROR.printStackTrace() }
  examples: { invalid: ["e.printStackTrace()"], valid: ["e.printStackTrace(writer)"] }

- id: kotlin/string-identity
  rationale: Equal strings need not be the same object.
  remedy: Use `==`.
  keywords: ["===", "!=="]
  rule:
    kind: equality_expression
    all: [{ has: { regex: "^[!=]==$" } }, { has: { kind: string_literal } }]
  examples: { invalid: ['val paid = state === "paid"'], valid: ['val paid = state == "paid"'] }
