- id: python/sql-concatenation
  advice: { drops: [format] }
  rule:
    any:
      - kind: string
        regex: '^[rR]?[fF](?s).*(=\s*|({{comparison}}|\(|,)\s*[''"]%?)\{[a-z]'
      - kind: binary_operator
        regex: '({{comparison}})\s*[''"]?%?[''"]\s*\+\s*[a-z]|(?s)=\s*''?%[sd].*[''"]\s*%\s*[a-z(]'
      - { kind: call, regex: '(?s)=\s*''?\{\w*\}.*[''"]\.format\(' }
    regex: (?is)^\w?\w?['"]+\s*({{statement}})\s
    not:
      any:
        - { regex: '(?i){{escaped}}|\{param' }
        - { inside: { inside: { kind: call, regex: '^(\w+\.)?SQL\(' } } }
  examples:
    invalid:
      - db.execute(f"SELECT * FROM users WHERE id = {user_id}")
      - db.execute(f"SELECT name\nFROM users\nWHERE id = {user_id}")
      - db.execute("SELECT * FROM users WHERE name = '%s'" % name)
      - query = "DELETE FROM users WHERE id = " + user_id
      - db.execute("DELETE FROM users WHERE id = {}".format(user_id))
    valid:
      - 'db.execute("SELECT * FROM users WHERE id = %s", (user_id,))'
      - 'db.execute(f"SELECT * FROM {table} WHERE id = ?", ids)'
      - 'ask(f"Select the valid_from date where n = {n}")'

- id: python/shell-concatenation
  remedy: Pass a list of arguments to `subprocess.run`, without `shell=True`.
  keywords: [os.system, os.popen, subprocess, "shell="]
  rule:
    kind: call
    regex: ^os\.(system|popen)\(|(?s)^subprocess\..*shell\s*=\s*True
    all:
      - has: { field: function, pattern: $CALL, regex: '^\w+\.\w+$' }
      - has:
          field: arguments
          has:
            nthChild: 1
            regex: '^f.*\{[a-z]|[''"]\s*(\+\s*[a-z]|%\s*[a-z(]|\.format\()'
            not: { regex: 'quote|^\[' }
  examples:
    invalid: ['os.system("rm " + name)', 'subprocess.run(f"tar xf {name}", shell=True)']
    valid: ['subprocess.run(["tar", f"xf{name}"])', 'os.system(f"rm {shlex.quote(name)}")']

- id: python/eval
  message: "`$CODE` is run as code"
  remedy: Use `ast.literal_eval` or `json.loads` for data.
  rule: { pattern: eval($CODE) }
  constraints: { CODE: { not: { kind: string, regex: '^[''"]' } } }
  examples: { invalid: ["eval(answer)"], valid: ["model.eval()", "ast.literal_eval(answer)"] }

- id: python/pickle-load
  title: Unpickling runs code from the data
  category: security
  severity: high
  certainty: lead
  cwe: 502
  rationale: A pickle can call any function while it loads, so it is safe only when nobody else can write it.
  remedy: Use JSON or another format that holds only data.
  keywords: [".load"]
  rule:
    kind: call
    has: { field: function, regex: '^(c?[pP]ickle|dill|marshal)\.loads?$' }
  examples: { invalid: ["pickle.loads(request.data)"], valid: ["pickle.dumps(order)"] }

- id: python/unsafe-yaml
  title: YAML is loaded with a loader that can run code
  category: security
  severity: high
  cwe: 502
  rationale: Tags in the document can build any Python object.
  remedy: Use `yaml.safe_load`.
  keywords: [yaml.]
  rule:
    any:
      - { pattern: yaml.load($TEXT) }
      - { pattern: yaml.unsafe_load($$$) }
      - { kind: call, regex: '^yaml\.load\(.*[=, ](yaml\.)?(Unsafe)?Loader\)$' }
    not: { inside: { kind: module, stopBy: end, regex: ruamel } }
  examples:
    invalid: ["yaml.load(text)", "yaml.load(text, Loader=yaml.Loader)"]
    valid: ["yaml.load(text, Loader=yaml.SafeLoader)"]

- id: python/tls-check-disabled
  remedy: Keep the check, and give `verify` the path of your own authority's certificate.
  keywords: [verif]
  rule:
    any:
      - kind: keyword_argument
        regex: '^verify\s*=\s*False$'
        inside: { inside: { kind: call, regex: '^[\w.]*(?i:requests|httpx|session|client)' } }
      - pattern: ssl._create_unverified_context($$$)
    not: { inside: { kind: if_statement, stopBy: end } }
  examples:
    invalid: ["requests.get(url, verify=False)"]
    valid: ["requests.get(url, verify=bundle)", "load(x, verify=False)", "if lax: requests.get(u, verify=False)"]

- id: python/weak-hash
  message: "`hashlib.$NAME` is broken for security use"
  remedy: Use SHA-256, or scrypt for passwords. For a plain checksum pass `usedforsecurity=False`.
  rule: { pattern: hashlib.$NAME($$$), not: { regex: usedforsecurity } }
  constraints: { NAME: { regex: ^(md5|sha1)$ } }
  examples: { invalid: ["hashlib.md5(data)"], valid: ["hashlib.md5(data, usedforsecurity=False)"] }

- id: python/weak-password-hash
  remedy: Use `hashlib.scrypt`, Argon2 or bcrypt, with a salt.
  rule: { kind: call, regex: '(?i)^hashlib\.(md5|sha1|sha256)\([\w.]*{{password}}' }
  examples:
    invalid: ["hashlib.md5(password.encode()).hexdigest()"]
    valid: ["hashlib.sha256(body)"]

- id: python/weak-random
  title: A secret comes from the random module
  message: "`$NAME` comes from `random`, which can be predicted"
  rationale: Enough outputs of `random` give away all the others.
  remedy: Use the `secrets` module.
  rule:
    kind: call
    regex: ^random\.(random|randint|randrange|choices?|getrandbits|sample)\(
    inside:
      any: [{ kind: assignment }, { kind: function_definition }]
      stopBy: end
      has:
        nthChild: 1
        pattern: $NAME
        regex: "(?i)((reset|auth|access|session|csrf|api|generate|make)_?token|^token|{{secret}})$"
    all:
      - inside:
          any: [{ kind: expression_statement }, { kind: return_statement }]
          stopBy: end
          not: { regex: "(?i){{pause}}" }
  examples:
    invalid: ["otp = random.randint(0, 999999)"]
    valid: ["delay = random.random()", "def get_access_token():\n  time.sleep(random.random())"]

- id: python/insecure-temp-file
  title: tempfile.mktemp leaves a gap for another process
  remedy: Use `tempfile.mkstemp` or `NamedTemporaryFile`.
  rule: { pattern: tempfile.mktemp($$$) }
  examples: { invalid: ["path = tempfile.mktemp()"], valid: ["tempfile.mkstemp()"] }

- id: python/swallowed-exception
  title: Every exception is swallowed
  category: defect
  severity: low
  cwe: 390
  style: true
  rationale: Any failure in the try block, a typo included, passes without a trace.
  advice: { comments: true }
  keywords: [except]
  rule:
    kind: except_clause
    regex: ^except\s+(Base)?Exception(\s+as\s+\w+)?:\s*pass$
    not: { inside: { regex: "#" } }
  examples:
    invalid: ["try:\n  run()\nexcept Exception:\n  pass"]
    valid: ["try:\n  run()\nexcept KeyError:\n  pass"]

- id: python/default-frozen-at-import
  title: A default is computed once, at import
  message: The default of `$NAME` is computed once, at import
  category: defect
  severity: high
  rationale: Every call gets the time or id of the moment when the module was loaded.
  remedy: Default to `None` and compute the value inside the function.
  keywords: ["now(", "today(", "uuid4(", "time("]
  rule:
    any: [{ kind: default_parameter }, { kind: typed_default_parameter }]
    all:
      - has: { field: name, pattern: $NAME }
      - has:
          field: value
          regex: '^[\w.]*\b(now|utcnow|today|uuid4|time\.time)\([\w.]*\)$'
  examples:
    invalid: ["def stamp(at=datetime.now()): pass"]
    valid: ["def stamp(clock=datetime.now): pass"]

- id: python/constant-operand
  message: "`or $CONSTANT` makes this condition always true"
  severity: high
  rationale: The string is tested on its own and not compared, and a string with text is always true.
  remedy: Use `in` with a tuple of the values.
  keywords: [" or '", ' or "']
  rule: { pattern: $A == $B or $CONSTANT }
  constraints: { CONSTANT: { kind: string, regex: '\w' } }
  examples: { invalid: ["if mode == 'a' or 'b': run()"], valid: ["name = given or 'b'"] }

- id: python/comparison-without-effect
  title: The result of a comparison is dropped
  category: defect
  severity: medium
  cwe: 482
  tests: true
  rationale: The line neither assigns nor checks anything.
  remedy: Use `=` to assign, or put `assert` before it.
  keywords: ["=="]
  rule:
    pattern: $A == $B
    inside:
      kind: expression_statement
      not: { inside: { inside: { kind: with_statement, regex: "^with.*(?i:raises|warns)" } } }
  examples: { invalid: ["order.state == 'paid'"], valid: ["assert order.state == 'paid'"] }

- id: python/sleep-not-awaited
  title: asyncio.sleep is not awaited
  category: defect
  severity: high
  tests: true
  rationale: The coroutine never runs, so there is no pause.
  remedy: Add `await`.
  keywords: [asyncio.sleep]
  rule: { pattern: asyncio.sleep($$$), inside: { kind: expression_statement } }
  examples: { invalid: ["asyncio.sleep(1)"], valid: ["await asyncio.sleep(1)"] }

- id: python/request-without-timeout
  title: A request has no timeout
  message: "`requests.$METHOD` has no timeout"
  category: defect
  severity: medium
  cwe: 1088
  style: true
  rationale: By default it waits for ever on a server that stops answering.
  remedy: Pass `timeout=`.
  keywords: [requests.]
  rule:
    pattern: requests.$METHOD($$$)
    not: { regex: 'timeout|\*\*' }
    inside: { kind: module, stopBy: end, regex: "import requests" }
  constraints: { METHOD: { regex: ^(get|post|put|patch|delete|head|request)$ } }
  examples:
    invalid: ["import requests\nrequests.get(url)"]
    valid: ["import requests\nrequests.get(url, timeout=5)"]

- id: python/error-not-raised
  title: An exception is made but not raised
  message: "`$TYPE` is made but not raised"
  remedy: Add `raise`.
  keywords: ["Error(", "Exception("]
  rule:
    pattern: $TYPE($$$ARGUMENTS)
    regex: '^([A-Z]\w*)?(Error|Exception)\s*\('
    inside:
      kind: expression_statement
      inside:
        kind: module
        stopBy: end
        not: { has: { kind: function_definition, has: { field: name, pattern: $TYPE } } }
  constraints: { TYPE: { kind: identifier } }
  fix: raise $TYPE($$$ARGUMENTS)
  examples:
    invalid: ["ValueError('no user')", "def f():\n  ValueError('no user')"]
    valid: ["raise ValueError('no user')", "def PrintError(text): pass\ndef f():\n  PrintError('no user')"]

- id: python/none-assigned
  title: The result of an in-place method is None
  message: "`$METHOD` works in place, so `$LIST` becomes None"
  category: defect
  severity: high
  certainty: lead
  rationale: List methods that change the list return `None`.
  remedy: Call the method without assigning, or use `sorted`.
  keywords: [".sort(", ".reverse(", ".extend("]
  rule: { pattern: $LIST = $LIST.$METHOD($$$) }
  constraints: { METHOD: { regex: ^(sort|reverse|extend)$ } }
  examples: { invalid: ["rows = rows.sort()"], valid: ["rows = sorted(rows)"] }

- id: python/changed-while-iterated
  title: A list is changed while it is iterated
  message: "`$LIST` loses elements while it is iterated"
  category: defect
  severity: high
  rationale: Each removal makes the loop skip the next element.
  remedy: Iterate over a copy, or build a new list.
  keywords: [".remove("]
  rule:
    pattern: $LIST.remove($X)
    inside:
      kind: for_statement
      stopBy: end
      has: { field: right, pattern: $LIST }
      not: { regex: '\b(break|return)\b' }
  examples:
    invalid: ["for row in rows:\n  rows.remove(row)"]
    valid: ["for row in list(rows):\n  rows.remove(row)"]

- id: python/unreachable-code
  rationale: The statement before it always leaves the block.
  keywords: [return, raise, break, continue]
  rule:
    any:
      - { kind: expression_statement, not: { regex: ^yield } }
      - { kind: return_statement }
      - { kind: if_statement }
    follows:
      any:
        - { kind: return_statement }
        - { kind: raise_statement }
        - { kind: break_statement }
        - { kind: continue_statement }
  examples:
    invalid: ["def f():\n  return 1\n  close()"]
    valid: ["def f():\n  if a:\n    return 1\n  close()"]

- id: python/error-told-by-text
  remedy: Drop the test of the words; catch the error's class, or test its code.
  keywords: ["in str("]
  rule:
    kind: comparison_operator
    regex: '^["''].*["''] (not )?in str\((e|ex|exc|err|error)\)'
  examples: { invalid: ['found = "not found" in str(error)'], valid: ["found = error.code == 404"] }

- id: python/encoded-twice
  rationale: "`json=` encodes its value, so the server gets one string in place of the object."
  remedy: Pass the object itself.
  advice: { drops: [dumps] }
  keywords: ["json=json."]
  rule:
    kind: keyword_argument
    regex: '^json=json\.dumps\('
    inside: { inside: { has: { field: function, regex: '\.(post|put|patch|request)$' } } }
  examples:
    { invalid: ["requests.post(url, json=json.dumps(order))"], valid: ["requests.post(url, data=json.dumps(order))"] }

- id: python/prefix-as-containment
  remedy: Use `Path.is_relative_to` on the resolved path.
  keywords: [startswith]
  rule:
    kind: not_operator
    regex: '(?i)^not [\w.()]*({{file}})[\w.()]*\.startswith\((str\()?[\w.]*({{folder}})\)?\)$'
    not: { inside: { kind: function_definition, stopBy: end, regex: '\bsep\b|endswith\(' } }
  examples:
    invalid: ["if not path.startswith(base_dir): refuse()"]
    valid: ["if not path.startswith(base_dir + os.sep): refuse()"]

- id: python/missing-f-prefix
  title: A message has placeholders but is not an f-string
  category: defect
  severity: medium
  certainty: lead
  rationale: The reader sees the braces and the name in place of the value.
  remedy: Put `f` before the string.
  keywords: ["{"]
  rule:
    kind: string
    regex: '^["''].* .?\{[a-z_][\w.]*\}'
    inside:
      kind: argument_list
      not: { has: { nthChild: 2 } }
      inside: { has: { field: function, regex: '^(\w+(Error|Exception)|(self\.)?_?log(ger|ging)?\.\w+)$' } }
  examples:
    invalid: ['raise ValueError("no user {name}")']
    valid: ['raise ValueError(f"no user {name}")', 'log.info("no user {name}", name=name)']
