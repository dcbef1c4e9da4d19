- id: cpp/unnamed-lock
  title: A lock guard with no name is released at once
  category: defect
  severity: high
  cwe: 667
  rationale: The temporary is destroyed at the semicolon, so the code below runs unlocked.
  remedy: Give the guard a name.
  keywords: [lock]
  rule:
    any: [{ kind: expression_statement }, { kind: declaration }]
    regex: '^std::(lock_guard|unique_lock|scoped_lock|shared_lock)(<[^<>]*>)?\s*[({][^()]*[)}];$'
  examples:
    invalid: ["void f() { std::unique_lock<std::mutex>{m}; }"]
    valid: ["void f() { std::unique_lock<std::mutex> lock(m); }"]

- id: cpp/dangling-c-str
  title: A pointer into a temporary string is kept
  category: defect
  severity: high
  cwe: 416
  rationale: The string is destroyed at the semicolon.
  remedy: Keep the string in a variable, and take `c_str()` from that.
  keywords: [c_str]
  rule:
    kind: init_declarator
    regex: '^\*\s*\w+\s*=\s*(std::(to_)?string\(.*\)|[\w.>-]+\.(str|substr|string)\([^()]*\))\.c_str\(\)$'
  examples:
    invalid: ["void f() { const char *p = out.str().c_str(); }"]
    valid: ["void f() { const char *p = text.c_str(); }"]

- id: cpp/catch-by-value
  title: An exception is caught by value
  category: defect
  severity: medium
  rationale: The copy loses the derived type, and with it the real message.
  remedy: Catch by `const` reference.
  keywords: [catch]
  rule:
    kind: parameter_list
    regex: '^\(\s*(const\s+)?std::(exception|\w+_error)(\s+\w+)?\s*\)$'
    inside: { kind: catch_clause }
  examples:
    invalid: ["void f() { try { go(); } catch (std::exception e) { log(e); } }"]
    valid: ["void f() { try { go(); } catch (const std::exception &e) { log(e); } }"]

- id: cpp/throw-pointer
  title: An exception is thrown by pointer
  category: defect
  severity: medium
  rationale: Handlers that catch by reference miss it, and it leaks.
  remedy: Drop the `new`.
  keywords: [throw]
  rule: { kind: throw_statement, regex: '^throw\s+new\s+std::' }
  examples:
    invalid: ['void f() { throw new std::runtime_error("x"); }']
    valid: ['void f() { throw std::runtime_error("x"); }']

- id: cpp/remove-without-erase
  title: std::remove is called without erase
  category: defect
  severity: high
  cwe: 252
  rationale: It only moves elements. The container keeps its size, with stale values at the end.
  remedy: Pass the result to `erase`, or use `std::erase_if`.
  keywords: ["std::remove", "std::unique"]
  rule:
    kind: expression_statement
    regex: '^std::(remove|remove_if|unique)\([\w.>-]*begin\('
  examples:
    invalid: ["void f() { std::remove(v.begin(), v.end(), 0); }"]
    valid: ["void f() { std::remove(path); }"]

- id: cpp/array-deleted-as-object
  title: An array is released with plain delete
  message: "`$NAME` comes from `new[]` and is released with plain `delete`"
  category: defect
  severity: high
  cwe: 762
  rationale: The behaviour is undefined, and at best only the first element is destroyed.
  remedy: Use `delete[]`, or a `std::vector`.
  keywords: [delete]
  rule:
    kind: expression_statement
    regex: ^delete\s+\w+;$
    all:
      - has: { has: { kind: identifier, pattern: $NAME } }
      - follows:
          stopBy: end
          kind: declaration
          regex: '=\s*new\s+[\w:]+\['
          has: { has: { kind: pointer_declarator, has: { pattern: $NAME } } }
  examples:
    invalid: ["void f() { int *a = new int[4]; delete a; }"]
    valid: ["void f() { int *a = new int[4]; delete[] a; }"]

- id: cpp/empty-catch
  style: true
  rule:
    kind: catch_clause
    regex: '^catch\s*\(\.\.\.\)\s*\{\s*\}$'
    not: { inside: { kind: function_definition, stopBy: end, regex: "^[^({]*~" } }
  examples:
    invalid: ["void f() { try { go(); } catch (...) {} }"]
    valid: ["A::~A() { try { go(); } catch (...) {} }"]
