- id: csharp/sql-concatenation
  remedy: Put a named parameter in the statement and add the value to `Parameters`.
  rule:
    any:
      - { kind: binary_expression, regex: '({{comparison}})\s*''?%?"\s*\+\s*[a-z]' }
      - kind: interpolated_string_expression
        regex: (=\s*|({{comparison}}|\(|,)\s*'%?)\{[a-z]
        not:
          inside:
            inside:
              inside:
                has:
                  field: function
                  regex: "(Interpolated|FromSql|ExecuteSql|SqlQuery(<.*>)?)(Async)?$"
    regex: (?is)^[$@]*"+\s*({{statement}})\s
    not: { regex: '(?i){{escaped}}|\{\w*param' }
  examples:
    invalid:
      - 'var c = new SqlCommand($"SELECT * FROM users WHERE id = {id}");'
      - 'var q = "DELETE FROM users WHERE id = " + id;'
    valid: ['db.Users.FromSql($"SELECT * FROM users WHERE id = {id}");']

- id: csharp/unsafe-deserialization
  title: This deserializer lets the data choose its types
  category: security
  severity: high
  cwe: 502
  rationale: Crafted data can build any type in the process, and so run code.
  remedy: Use `System.Text.Json` with known types.
  keywords: [Formatter, NetDataContract, TypeNameHandling]
  rule:
    any:
      - kind: object_creation_expression
        has:
          field: type
          regex: "^(Binary|Soap|Los)Formatter$|^NetDataContractSerializer$"
      - kind: assignment_expression
        regex: '=\s*TypeNameHandling\.(All|Auto|Objects)$'
  examples:
    invalid: ["var f = new BinaryFormatter();"]
    valid: ["s.TypeNameHandling = TypeNameHandling.None;"]

- id: csharp/tls-check-disabled
  remedy: Keep the default check, and add your own authority to the trust store.
  keywords: [ValidationCallback]
  rule:
    kind: assignment_expression
    all:
      - { has: { field: left, regex: 'Certificate\w*ValidationCallback$' } }
      - { has: { field: right, regex: '=>\s*true$|DangerousAcceptAny' } }
    not: { inside: { kind: if_statement, stopBy: end } }
  examples:
    invalid: ["h.ServerCertificateCustomValidationCallback = (a, b, c, d) => true;"]
    valid:
      [
        "h.ServerCertificateCustomValidationCallback = CheckPin;",
        "if (lax) h.CertificateValidationCallback = _ => true;",
      ]

- id: csharp/weak-hash
  remedy: Use SHA-256, or PBKDF2 for passwords.
  rule:
    kind: invocation_expression
    has: { field: function, regex: '^(MD5|SHA1)\.(Create|HashData)$' }
  examples: { invalid: ["var h = MD5.Create();"], valid: ["var h = SHA256.Create();"] }

- id: csharp/rethrow-loses-trace
  title: Rethrowing by name loses the stack trace
  message: "`throw $NAME` loses the stack trace"
  category: defect
  severity: medium
  rationale: The trace starts again here, and no longer shows where the failure was.
  remedy: Write `throw;`.
  keywords: [throw]
  rule:
    kind: throw_statement
    has: { kind: identifier, pattern: $NAME }
    inside:
      kind: catch_clause
      stopBy: { any: [{ kind: catch_clause }, { kind: lambda_expression }] }
      has: { kind: catch_declaration, has: { field: name, pattern: $NAME } }
  fix: throw;
  examples:
    invalid: ["try { Run(); } catch (Exception e) { throw e; }"]
    valid: ["try { Run(); } catch (Exception e) { throw last; }"]

- id: csharp/empty-catch
  style: true
  rule:
    kind: catch_clause
    regex: '^catch\s*(\(\s*Exception\b[^)]*\))?\s*\{\s*\}$'
  examples:
    invalid: ["try { Save(); } catch { }"]
    valid: ["try { Save(); } catch (OperationCanceledException) { }"]

- id: csharp/async-void
  title: An async void method cannot be awaited
  message: "`$NAME` is `async void`, so an exception in it ends the process"
  category: defect
  severity: low
  cwe: 248
  rationale: No caller can wait for it or catch what it throws.
  remedy: Return `Task`.
  keywords: ["async void"]
  rule:
    kind: identifier
    pattern: $NAME
    not: { regex: "^[oO]n[A-Z]|_" }
    inside:
      kind: method_declaration
      field: name
      regex: ^[^({]*\basync void\b
      not: { regex: '^[^{]*(EventArgs|\boverride\b)|\bcatch\b' }
  examples:
    invalid: ["class A { async void Save() { await db.Flush(); } }"]
    valid: ["class A { async void Click(object s, EventArgs e) { await Go(); } }"]

- id: csharp/blocking-in-async
  title: A blocking call sits in an async method
  category: performance
  severity: medium
  rationale: It holds a pool thread, and can deadlock where the task needs the same context.
  remedy: Use `await`, with `Task.Delay` for a pause.
  advice: { drops: [Wait, GetAwaiter, GetResult] }
  keywords: [Thread.Sleep, ".Result", ".Wait", GetAwaiter]
  rule:
    any:
      - { kind: invocation_expression, regex: '^Thread\.Sleep\(' }
      - kind: member_access_expression
        regex: '^[\w.]+Async\([^()]*\)\.(Result|Wait|GetAwaiter)$'
    inside:
      kind: method_declaration
      has: { kind: modifier, regex: async }
      stopBy:
        any:
          - { kind: method_declaration }
          - { kind: lambda_expression }
          - { kind: local_function_statement }
  examples:
    invalid: ["class A { async Task Run() { var x = db.LoadAsync().Result; } }"]
    valid:
      - "class A { void Run() { Thread.Sleep(5); } }"
      - "class A { async Task Run() { var x = (await db.LoadAsync()).Result; } }"

- id: csharp/task-dropped
  title: A task is started and not awaited
  message: "`$CALL` is not awaited"
  category: defect
  severity: high
  certainty: lead
  rationale: The method goes on before the work is done, and a failure is never seen.
  remedy: Add `await`, or discard the task with `_ =` on purpose.
  keywords: ["Async(", Task.Delay]
  rule:
    kind: invocation_expression
    has: { field: function, pattern: $CALL, regex: '^[\w.]+Async$|^Task\.Delay$' }
    inside:
      kind: expression_statement
      inside:
        kind: method_declaration
        has: { kind: modifier, regex: async }
        stopBy: { any: [{ kind: method_declaration }, { kind: lambda_expression }] }
  examples:
    invalid: ["class A { async Task Run() { db.SaveAsync(); } }"]
    valid: ["class A { async Task Run() { await db.SaveAsync(); } }"]

- id: csharp/lock-on-shared-object
  title: A lock is taken on an object that other code can lock
  category: defect
  severity: medium
  cwe: 412
  rationale: Types and string literals are shared by the whole process, so unrelated code can deadlock with this.
  remedy: Lock a private field.
  keywords: ["lock (", "lock("]
  rule: { kind: lock_statement, regex: '^lock\s*\(\s*(typeof\(|")' }
  examples: { invalid: ["lock (typeof(Cart)) { Add(); }"], valid: ["lock (gate) { Add(); }"] }

- id: csharp/exception-not-thrown
  keywords: ["Exception("]
  rule:
    kind: object_creation_expression
    has: { field: type, regex: Exception$ }
    inside: { kind: expression_statement }
  examples:
    invalid: ['new InvalidOperationException("closed");']
    valid: ['throw new InvalidOperationException("closed");']

- id: csharp/identical-branches
  rule:
    any: [{ kind: if_statement }, { kind: conditional_expression }]
    all:
      - { has: { field: consequence, pattern: $A } }
      - { has: { field: alternative, pattern: $A } }
  examples: { invalid: ["if (a) { Go(1); } else { Go(1); }"], valid: ["var x = wide ? 10 : 20;"] }
