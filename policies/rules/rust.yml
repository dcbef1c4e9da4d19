- id: rust/sql-concatenation
  advice: { drops: [format] }
  rule:
    kind: macro_invocation
    all:
      - regex: (?is)^format!\(\s*r?#*"\s*({{statement}})\s
      - regex: (=\s*|({{comparison}}|\(|,)\s*'%?)\{[a-z_]*\}
  examples:
    invalid: ['let q = format!("SELECT * FROM users WHERE id = {id}");']
    valid: ['let q = format!("SELECT * FROM {table} WHERE id = $1");']

- id: rust/shell-concatenation
  advice: { drops: [format] }
  keywords: ["Command::new"]
  rule:
    kind: call_expression
    regex: '^(\w+::)*Command::new\("(ba)?sh"\)\s*\.arg\("-c"\)\s*\.arg\(&?format!'
  examples:
    invalid: ['Command::new("sh").arg("-c").arg(format!("tar xf {name}"));']
    valid: ['Command::new("tar").arg(name);']

- id: rust/tls-check-disabled
  certainty: lead
  remedy: Keep the check, and use `add_root_certificate` for your own authority.
  keywords: [danger_accept]
  rule:
    kind: call_expression
    regex: '\.danger_accept_invalid_(certs|hostnames)\(true\)$'
  examples:
    invalid: ["builder.danger_accept_invalid_certs(true);"]
    valid: ["builder.danger_accept_invalid_certs(flag);"]

- id: rust/blocking-in-async
  title: A blocking call stops the executor
  category: performance
  severity: medium
  rationale: The other tasks on this thread wait until the call returns.
  remedy: Await the async counterpart, or use `spawn_blocking`.
  keywords: [sleep, "blocking::"]
  rule:
    kind: call_expression
    has: { field: function, regex: "^((std::)?thread::sleep|reqwest::blocking::get)$" }
    inside:
      kind: function_item
      has: { kind: function_modifiers, regex: async }
      stopBy: { any: [{ kind: function_item }, { kind: closure_expression }] }
  examples:
    invalid: ["async fn poll() { std::thread::sleep(pause); }"]
    valid: ["fn poll() { std::thread::sleep(pause); }"]

- id: rust/guard-dropped
  title: A lock guard is dropped at once
  category: defect
  severity: high
  cwe: 667
  rationale: "`_` binds nothing, so the code below runs unlocked."
  remedy: Bind it to a name, such as `_guard`.
  keywords: ["let _ "]
  rule:
    kind: let_declaration
    regex: '^let _ = [\w.]+\.(lock|acquire)\(\)(\.await|\.unwrap\(\)|\?)*;$'
  examples:
    invalid: ["let _ = state.lock().unwrap();"]
    valid: ["let _guard = state.lock().unwrap();"]

- id: rust/uninitialized-value
  title: Uninitialized memory is taken as a value
  category: defect
  severity: high
  cwe: 908
  rationale: The behaviour is undefined even when the value is never read.
  remedy: Keep it in `MaybeUninit` until it has been written.
  keywords: [uninit]
  rule:
    kind: call_expression
    regex: ^((std::)?mem::uninitialized(::<.*>)?\(\)|MaybeUninit::(<.*>::)?uninit\(\)\.assume_init\(\))$
    not: { inside: { kind: let_declaration, stopBy: end, regex: '\[MaybeUninit<' } }
  examples:
    invalid: ["let n: u32 = unsafe { MaybeUninit::uninit().assume_init() };"]
    valid: ["let n = unsafe { slot.assume_init() };"]

- id: rust/dangling-c-string
  title: A pointer into a temporary CString is kept
  category: defect
  severity: high
  cwe: 416
  rationale: The string is dropped at the semicolon.
  remedy: Keep the `CString` in a variable, and take the pointer from that.
  keywords: [CString]
  rule: { kind: let_declaration, regex: '^let [^=]+= CString::new\(.*\.as_ptr\(\);$' }
  examples:
    invalid: ["let p = CString::new(name).unwrap().as_ptr();"]
    valid: ["let p = name.as_ptr();"]

- id: rust/dbg
  title: A dbg! call was left in
  category: maintainability
  severity: medium
  cwe: 489
  rationale: It prints to standard error in release builds too.
  remedy: Delete it, or use the logger.
  keywords: ["dbg!"]
  rule: { kind: macro_invocation, has: { field: macro, regex: ^dbg$ } }
  examples: { invalid: ["dbg!(&order);"], valid: ['debug!("saved");'] }

- id: rust/todo
  title: A todo! panics when it is reached
  category: defect
  severity: medium
  certainty: lead
  rationale: The path compiles, and ends the thread at run time.
  remedy: Finish the path, or return an error.
  keywords: ["todo!"]
  rule: { kind: macro_invocation, has: { field: macro, regex: ^todo$ } }
  examples: { invalid: ["fn refund() { todo!() }"], valid: ["fn refund() { unreachable!() }"] }
