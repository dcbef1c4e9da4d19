- id: go/sql-concatenation
  remedy: Put a placeholder in the statement and pass the value as an argument.
  advice: { drops: [Sprintf] }
  rule:
    any:
      - { kind: binary_expression, regex: '({{comparison}})\s*''?%?["`]\s*\+\s*[a-z]' }
      - kind: call_expression
        regex: '(?s)^fmt\.Sprintf\(.*(({{comparison}}|\(|,)\s*''%+[sv]|(?i:where)\s+\w+\s*=\s*%[sv])'
    regex: (?is)^(fmt\.Sprintf\(\s*)?["`]\s*({{statement}})\s
    not: { regex: "(?i){{escaped}}|bindvar" }
  examples:
    invalid:
      - 'q := fmt.Sprintf("SELECT * FROM users WHERE name = ''%s''", name)'
      - 'q := "DELETE FROM users WHERE id = " + id'
    valid: ['q := fmt.Sprintf("SELECT * FROM %s WHERE id = ?", table)']

- id: go/shell-concatenation
  advice: { drops: [Sprintf] }
  keywords: [exec.Command]
  rule:
    kind: call_expression
    regex: '^exec\.Command(Context)?\((\w+, )?"(/bin/)?(ba)?sh", "-c", (fmt\.Sprintf\(|"[^"]*"\s*\+)'
  examples:
    invalid: ['c := exec.Command("sh", "-c", "tar xf " + name)']
    valid: ['c := exec.Command("tar", "xf", name)']

- id: go/tls-check-disabled
  remedy: Keep the check, and put your own authority in `RootCAs`.
  keywords: [InsecureSkipVerify]
  rule:
    kind: keyed_element
    regex: ^InsecureSkipVerify:\s*true$
    not:
      inside:
        stopBy: end
        any:
          - { kind: if_statement }
          - { kind: literal_value, regex: "Verify(Connection|PeerCertificate)" }
  examples:
    invalid: ["c := &tls.Config{InsecureSkipVerify: true}"]
    valid: ["c := &tls.Config{InsecureSkipVerify: flags.Insecure}"]

- id: go/weak-hash
  remedy: Use SHA-256, or bcrypt or Argon2 for passwords.
  rule: { kind: selector_expression, regex: '^(md5|sha1)\.(New|Sum)$' }
  examples: { invalid: ["sum := md5.Sum(data)"], valid: ["sum := sha256.Sum256(data)"] }

- id: go/dropped-error
  title: An error is dropped
  message: The error of `$CALL` is dropped
  category: defect
  severity: low
  cwe: 252
  style: true
  rationale: On bad input the code goes on with a zero or nil value as if it were real.
  remedy: Check the error and return it.
  keywords: [", _"]
  rule:
    any: [{ kind: short_var_declaration }, { kind: assignment_statement }]
    regex: ^\w+, _ :?=
    has:
      field: right
      has:
        kind: call_expression
        has:
          field: function
          pattern: $CALL
          regex: '^(os\.(Open|OpenFile|Create|ReadFile)|(io|ioutil)\.Read(All|File)|strconv\.(Atoi|Parse\w+)|(url|time)\.Parse\w*|http\.(Get|Post)|sql\.Open)$'
  examples:
    invalid: ["port, _ := strconv.Atoi(text)"]
    valid: ["port, err := strconv.Atoi(text)", "v, _ := cache.Load(k)"]

- id: go/unchecked-result
  title: An error is not checked
  message: The error of `$CALL` is not checked
  category: defect
  severity: medium
  cwe: 252
  rationale: When the call fails, the code goes on as if the data had been read or written.
  remedy: Check the error and return it.
  keywords: [Unmarshal, WriteFile, MkdirAll, Rename, Chmod, Commit, Decode]
  rule:
    kind: call_expression
    has:
      field: function
      pattern: $CALL
      regex: '^((json|yaml|xml)\.Unmarshal|(os|ioutil)\.WriteFile|os\.(MkdirAll|Rename|Chmod)|tx\.Commit|json\.NewDecoder\(.*\)\.Decode)$'
    inside:
      kind: expression_statement
      not: { inside: { regex: "(?i)//.*(ignor|best.effort)" } }
  examples:
    invalid: ["func f() { json.Unmarshal(body, &order) }"]
    valid: ["func f() error { return json.Unmarshal(body, &order) }"]

- id: go/error-becomes-success
  title: An error is turned into success
  category: defect
  severity: high
  certainty: lead
  cwe: 390
  rationale: The caller is told that all went well, and the cause is lost.
  remedy: Return the error, or say in a comment why it is safe to drop.
  advice: { comments: true }
  keywords: ["err != nil"]
  rule:
    kind: if_statement
    regex: \berr != nil \{\s*return (\S+, )*nil\s*\}$
    inside:
      kind: block
      stopBy: { kind: block }
      inside: { has: { field: result, regex: 'error\)?$' } }
  examples:
    invalid: ["func f() error {\n if err != nil {\n return nil\n }\n return nil\n}"]
    valid: ["func f() error {\n if err != nil {\n return err\n }\n return nil\n}"]

- id: go/defer-before-error-check
  title: A resource is closed before its error is checked
  category: defect
  severity: high
  cwe: 476
  rationale: When the call fails the response is nil, and the deferred call panics.
  remedy: Move the `defer` below the error check.
  keywords: [Body.Close]
  rule:
    kind: defer_statement
    regex: ^defer \w+\.Body\.Close\(\)
    follows: { stopBy: { regex: '\w' }, regex: '^\w+, err :?=' }
    precedes: { stopBy: { regex: '\w' }, regex: ^if err != nil }
  examples:
    invalid:
      - "func f() {\n r, err := http.Get(u)\n defer r.Body.Close()\n if err != nil {\n return\n }\n}"
    valid:
      - "func f() {\n r, err := http.Get(u)\n if err != nil {\n return\n }\n defer r.Body.Close()\n}"

- id: go/defer-in-loop
  title: A defer in a loop waits for the function to end
  category: defect
  severity: medium
  certainty: lead
  cwe: 772
  rationale: Every turn's file or lock stays held until the whole function returns.
  remedy: Move the body of the loop into a function, or release at the end of each turn.
  keywords: [defer]
  rule:
    kind: defer_statement
    regex: \.(Close|R?Unlock)\(\)$
    inside: { kind: for_statement, stopBy: { kind: func_literal } }
  examples:
    invalid: ["func f() { for _, p := range all { defer p.Close() } }"]
    valid: ["func f() { for { go func() { defer p.Close() }() } }"]

- id: go/cancel-dropped
  title: A context's cancel function is dropped
  category: defect
  severity: medium
  cwe: 772
  rationale: The context and its timer live on until the parent ends or the time runs out.
  remedy: Keep the function and `defer cancel()`.
  keywords: [context.With]
  rule:
    any: [{ kind: short_var_declaration }, { kind: assignment_statement }]
    regex: '^\w+, _ :?= context\.With(Cancel|Timeout|Deadline)\('
  examples:
    invalid: ["ctx, _ := context.WithCancel(parent)"]
    valid: ["ctx, cancel := context.WithCancel(parent)"]

- id: go/lock-copied
  title: A lock is passed by value
  message: "`$NAME` is a copy of the caller's `$TYPE`"
  category: defect
  severity: high
  cwe: 667
  rationale: The copy has its own state, so it guards and signals nothing.
  remedy: Pass a pointer.
  keywords: [sync.]
  rule:
    kind: parameter_declaration
    all:
      - { has: { field: name, pattern: $NAME } }
      - has:
          field: type
          pattern: $TYPE
          regex: '^sync\.(Mutex|RWMutex|WaitGroup|Once)$'
  examples:
    invalid: ["func work(wg sync.WaitGroup) {}"]
    valid: ["func work(wg *sync.WaitGroup) {}"]

- id: go/deferred-lock
  title: A lock is deferred where an unlock was meant
  category: defect
  severity: high
  cwe: 833
  rationale: The function locks again as it returns, and waits for ever.
  remedy: Defer the unlock.
  keywords: ["Lock()"]
  rule:
    kind: defer_statement
    regex: '\.R?Lock\(\)$'
    follows: { stopBy: { regex: '\w' }, regex: '\.R?Lock\(\)$' }
  examples:
    invalid: ["func f() {\n mu.Lock()\n defer mu.Lock()\n}"]
    valid: ["func f() {\n mu.Unlock()\n defer mu.Lock()\n}"]

- id: go/waitgroup-add-in-goroutine
  title: WaitGroup.Add runs inside the goroutine
  category: defect
  severity: high
  cwe: 362
  rationale: "`Wait` can return before the goroutine has been counted."
  remedy: Call `Add` before the `go` statement.
  keywords: [".Add(1)"]
  rule:
    kind: go_statement
    regex: '^go func\([^)]*\) \{\s*[\w.]*(wg|WG|[wW]aitGroup)\.Add\(1\)\s*defer'
  examples:
    invalid: ["go func() {\n wg.Add(1)\n defer wg.Done()\n}()"]
    valid: ["wg.Add(1)\ngo func() {\n defer wg.Done()\n}()"]

- id: go/http-error-without-return
  title: The handler goes on after sending an error
  category: defect
  severity: high
  cwe: 698
  rationale: "`http.Error` does not end the handler, so the code for success runs too."
  remedy: Return after it.
  keywords: [http.Error]
  rule:
    kind: if_statement
    regex: \bhttp\.Error\(.*\)\s*\}$
    not: { has: { field: alternative, regex: . } }
    precedes: { stopBy: { regex: '\w' }, regex: '^\w', not: { regex: ^return } }
  examples:
    invalid: ["func h() {\n if !ok {\n http.Error(w, m, 403)\n }\n serve(w)\n}"]
    valid: ["func h() {\n if !ok {\n http.Error(w, m, 403)\n return\n }\n serve(w)\n}"]

- id: go/append-to-sized-slice
  title: A slice made with a length is appended to
  message: "`$NAME` starts with zero values, and the appended ones come after them"
  category: defect
  severity: high
  rationale: The second argument of `make` is the length, not the capacity.
  remedy: Write `make([]T, 0, n)`.
  keywords: ["make([]"]
  rule:
    kind: short_var_declaration
    regex: ^\w+ := make\(\[\][^,]+, len\([\w.]+\)\)$
    has: { field: left, has: { pattern: $NAME } }
    precedes:
      stopBy: { regex: '\w' }
      kind: for_statement
      has:
        stopBy: end
        kind: call_expression
        regex: ^append\(
        has: { field: arguments, has: { nthChild: 1, pattern: $NAME } }
  examples:
    invalid:
      - "ids := make([]int, len(rows))\nfor _, r := range rows {\n ids = append(ids, r.ID)\n}"
    valid:
      - "ids := make([]int, 0, len(rows))\nfor _, r := range rows {\n ids = append(ids, r.ID)\n}"

- id: go/sleep-in-nanoseconds
  title: A bare number is a duration in nanoseconds
  category: defect
  severity: medium
  rationale: The pause is far shorter than it reads.
  remedy: Multiply by a unit, such as `time.Millisecond`.
  keywords: [time.Sleep, time.After, time.NewT]
  rule:
    kind: call_expression
    regex: '^time\.(Sleep|After|NewTicker|NewTimer)\([1-9]\d{0,3}\)$'
  examples:
    invalid: ["func f() { time.Sleep(100) }"]
    valid: ["func f() { time.Sleep(100 * time.Millisecond) }"]

- id: go/identical-branches
  rule:
    kind: if_statement
    all:
      - { has: { field: consequence, pattern: $A } }
      - { has: { field: alternative, pattern: $A } }
  examples: { invalid: ["if a { x = 1 } else { x = 1 }"], valid: ["if a { x = 1 } else { x = 2 }"] }

- id: go/error-told-by-text
  rationale: The wording can change with any version or platform, and other errors can hold the same words.
  remedy: Use `errors.Is` or `errors.As`.
  keywords: [".Error()"]
  rule:
    any:
      - { kind: call_expression, regex: '^strings\.(Contains|HasPrefix|HasSuffix)\(\w*[eE]rr\.Error\(\), "' }
      - { kind: binary_expression, regex: '^\w*[eE]rr\.Error\(\) [!=]= "[^"]+"$' }
  examples:
    invalid: ['func f() { if strings.Contains(err.Error(), "not found") { skip() } }']
    valid: ["func f() { if errors.Is(err, fs.ErrNotExist) { skip() } }"]

- id: go/encoded-twice
  message: What is escaped here is escaped again by `net/url` when the URL is written
  rationale: The receiver decodes it once, so `a@b` arrives as `a%40b`.
  remedy: Remove the escaping and pass the plain value.
  advice: { drops: [QueryEscape, PathEscape] }
  keywords: [Escape(]
  rule:
    kind: call_expression
    has: { field: function, regex: '^url\.(Query|Path)Escape$' }
    inside:
      stopBy: { not: { any: [{ kind: binary_expression }, { kind: literal_element }] } }
      any:
        - kind: argument_list
          inside: { regex: '^(url\.User(Password)?|(q|query|params|values|form)\.(Set|Add))\(' }
        - kind: keyed_element
          regex: "^(Path|Fragment):"
          inside: { not: { regex: RawPath }, inside: { regex: '^url\.URL\{' } }
  examples:
    invalid:
      - "func f() { u.User = url.User(url.QueryEscape(name)) }"
      - 'func f() { u := url.URL{Path: "/" + url.PathEscape(name)} }'
    valid: ['func f() { u := url.URL{RawQuery: "q=" + url.QueryEscape(name)} }']

- id: go/prefix-as-containment
  remedy: Use `filepath.Rel` with `filepath.IsLocal`, or `os.Root`.
  keywords: [HasPrefix]
  rule:
    kind: unary_expression
    regex: '(?i)^!strings\.HasPrefix\([\w.()]*({{file}})[\w.()]*, (filepath\.Clean\()?[\w.]*({{folder}})\)?\)$'
    not: { inside: { kind: block, stopBy: end, regex: 'Separator|HasSuffix\(' } }
  examples:
    invalid: ["func f() { if !strings.HasPrefix(path, baseDir) { refuse() } }"]
    valid: ['func f() { if !strings.HasPrefix(path, baseDir+"/") { refuse() } }']
