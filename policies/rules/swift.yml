- id: swift/sql-interpolation
  certainty: lead
  rule:
    kind: line_string_literal
    all:
      - regex: (?is)^"\s*({{statement}})\s
      - regex: ({{comparison}}|\(|,)\s*'%?\\\([a-z]
  examples:
    invalid:
      - db.execute("SELECT * FROM users WHERE name = '\(name)'")
    valid:
      - db.execute("SELECT * FROM \(table) WHERE name = ?", name)

- id: swift/weak-hash
  remedy: Use `SHA256`, or PBKDF2, bcrypt or Argon2 for passwords.
  keywords: [md5, sha1]
  rule:
    kind: call_expression
    regex: ^(Insecure\.(MD5|SHA1)(\.hash)?|CC_(MD5|SHA1))\(
  examples:
    invalid: ["let digest = Insecure.MD5.hash(data: data)", "CC_SHA1(bytes, length, &digest)"]
    valid: ["let digest = SHA256.hash(data: data)"]

- id: swift/keychain-always-open
  title: A keychain item can be read while the device is locked
  category: security
  severity: medium
  cwe: 922
  rationale: Whoever holds the device can get at the item without its passcode.
  remedy: Use `kSecAttrAccessibleAfterFirstUnlock` or `kSecAttrAccessibleWhenUnlocked`.
  keywords: [kSecAttrAccessibleAlways]
  rule:
    kind: simple_identifier
    regex: ^kSecAttrAccessibleAlways(ThisDeviceOnly)?$
    inside:
      any:
        - { kind: dictionary_literal, regex: '\bkSecAttrAccessible\b' }
        - { kind: assignment, regex: '\bkSecAttrAccessible\b' }
  examples:
    invalid: ["query[kSecAttrAccessible] = kSecAttrAccessibleAlways"]
    valid:
      - query[kSecAttrAccessible] = kSecAttrAccessibleWhenUnlocked
      - let isOld = level == kSecAttrAccessibleAlways

- id: swift/sync-on-own-queue
  title: The main queue waits for itself
  category: defect
  severity: high
  cwe: 833
  rationale: The block cannot start until the one that waits for it has ended, so the program stops.
  remedy: Run the code directly, since it is on the main queue already.
  keywords: [DispatchQueue.main]
  rule:
    kind: call_expression
    regex: ^DispatchQueue\.main\.sync\s*[({]
    inside:
      kind: lambda_literal
      stopBy: { any: [{ kind: lambda_literal }, { kind: function_declaration }] }
      inside:
        kind: call_suffix
        follows: { regex: '^DispatchQueue\.main\.(a?sync|asyncAfter)$' }
  examples:
    invalid: ["DispatchQueue.main.async { DispatchQueue.main.sync { reload() } }"]
    valid:
      - DispatchQueue.global().async { DispatchQueue.main.sync { reload() } }
      - DispatchQueue.main.async { queue.async { DispatchQueue.main.sync { reload() } } }

- id: swift/blocking-in-async
  title: A blocking call sits in an async function
  category: performance
  severity: medium
  rationale: It holds one of the few threads that all tasks share, and cancellation has no effect.
  remedy: Use `try await Task.sleep(for:)`.
  keywords: [sleep]
  rule:
    kind: call_expression
    regex: ^(Thread\.sleep\(|u?sleep\([\d_]+\))
    inside:
      kind: function_declaration
      stopBy: { any: [{ kind: lambda_literal }, { kind: function_declaration }] }
      has: { regex: ^async$ }
  examples:
    invalid: ["func poll() async { Thread.sleep(forTimeInterval: 1) }", "func poll() async throws { sleep(1) }"]
    valid:
      - "func poll() { Thread.sleep(forTimeInterval: 1) }"
      - "func poll() async throws { try await Task.sleep(for: .seconds(1)) }"
      - "func poll() async { queue.async { sleep(1) } }"

- id: swift/nan-comparison
  title: A value is compared with NaN
  category: defect
  severity: medium
  cwe: 1077
  rationale: NaN equals nothing, not even itself, so the result is always the same.
  remedy: Use `isNaN`.
  keywords: [".nan"]
  rule:
    kind: equality_expression
    regex: '[=!]=\s*(Double|Float|CGFloat)\.nan$'
  examples:
    invalid: ["if ratio == Double.nan { return }"]
    valid: ["if ratio.isNaN { return }", "if token == .nan { return }"]

- id: swift/weak-new-object
  title: A new object is held only weakly
  category: defect
  severity: medium
  rationale: Nothing else holds the object, so it is freed at once.
  remedy: Keep it in a strong property.
  keywords: [weak, unowned]
  rule:
    kind: property_declaration
    regex: ^(\w+ )*(weak|unowned) (\w+ )*(var|let) \w+(:[\w ?]+)? = [A-Z]\w*[a-z]\w*\(\)$
    not: { regex: = NS\w+\( }
  examples:
    invalid: ["class List { weak var source: Source? = FileSource() }"]
    valid: ["class List { weak var source: Source? = Registry.current() }", "class List { var source = FileSource() }"]
