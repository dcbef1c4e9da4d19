- id: c/gets
  title: gets cannot be used safely
  category: security
  severity: critical
  cwe: 242
  rationale: It writes as much as the input holds, whatever the size of the buffer.
  remedy: Use `fgets` with the size of the buffer.
  keywords: [gets]
  rule: { kind: call_expression, has: { field: function, regex: "^(std::)?gets$" } }
  examples:
    invalid: ["void f() { gets(line); }"]
    valid: ["void f() { fgets(line, 8, stdin); }"]

- id: c/unbounded-copy
  title: A string is copied with no bound
  message: "`$CALL` writes with no bound"
  category: security
  severity: medium
  cwe: 120
  rationale: A source that is longer than the buffer overwrites the memory after it.
  remedy: Use `snprintf` with the size of the buffer.
  keywords: [strcpy, strcat, sprintf]
  rule:
    kind: call_expression
    regex: ^(std::)?(str(cpy|cat)\([^"]*\)$|v?sprintf\([^"]*"[^"]*%s)
    has: { field: function, pattern: $CALL }
    not: { inside: { kind: function_definition, stopBy: end, regex: 'strlen\(' } }
  examples:
    invalid: ["void f() { strcpy(name, input); }", 'void f() { sprintf(path, "%s/x", home); }']
    valid:
      - 'void f() { strcpy(name, "none"); }'
      - "void f() { char *n = malloc(strlen(s) + 1); strcpy(n, s); }"

- id: c/unbounded-scan
  title: scanf reads a string with no bound
  category: security
  severity: high
  cwe: 120
  rationale: A word that is longer than the buffer overwrites the memory after it.
  remedy: Give the conversion a width, as in `%63s`.
  keywords: [scanf]
  rule: { kind: call_expression, regex: '^(std::)?[fs]?scanf\([^"]*"[^"]*%s' }
  examples:
    invalid: ['void f() { scanf("%s", name); }']
    valid: ['void f() { scanf("%63s", name); }']

- id: c/format-from-variable
  title: A variable is used as a format string
  category: security
  severity: high
  cwe: 134
  rationale: A percent sign in the text makes the call read or write memory that it was not given.
  remedy: Pass `"%s"` as the format, and the text after it.
  keywords: [printf, syslog]
  rule:
    kind: call_expression
    regex: '^(std::)?(printf\(|(fprintf|syslog)\(\w+,\s*)[a-z][\w.>\[\]-]*\)$'
  examples:
    invalid: ["void f() { printf(message); }"]
    valid: ['void f() { printf("%s", message); printf(USAGE); }']

- id: c/shell-command
  title: A variable is run as a shell command
  category: security
  severity: high
  certainty: lead
  cwe: 78
  rationale: The shell reads spaces, quotes and semicolons in any value built into the command as syntax.
  remedy: Use `posix_spawn` or `execv` with an array of arguments.
  keywords: ["system(", "popen("]
  rule: { kind: call_expression, regex: '^(std::)?(system|popen)\(\s*[a-z(]' }
  examples:
    invalid: ["void f() { system(command); }"]
    valid: ['void f() { system("clear"); }']

- id: c/insecure-temp-file
  title: A temporary name leaves a gap for another process
  remedy: Use `mkstemp`.
  rule:
    kind: call_expression
    has: { field: function, regex: "^(std::)?(tmpnam|tempnam|mktemp)$" }
  examples: { invalid: ["void f() { p = tmpnam(0); }"], valid: ["void f() { fd = mkstemp(p); }"] }

- id: c/realloc-overwrites-pointer
  title: A failed realloc loses the old block
  message: When `realloc` fails, `$POINTER` becomes null and its block leaks
  category: defect
  severity: low
  cwe: 401
  rationale: On failure the old block is still allocated, and its only pointer has been overwritten.
  remedy: Assign to a temporary, and check it first.
  keywords: [realloc]
  rule:
    kind: assignment_expression
    regex: =\s*(\([^()]*\)\s*)?realloc\(
    all:
      - has: { field: left, pattern: $POINTER }
      - has:
          field: right
          has:
            stopBy: end
            kind: argument_list
            has: { nthChild: 1, pattern: $POINTER }
  examples:
    invalid: ["void f() { rows = realloc(rows, n); }"]
    valid: ["void f() { grown = realloc(rows, n); }"]

- id: c/use-after-free
  title: Memory is used just after it is freed
  message: "`$POINTER` is used just after it is freed"
  category: security
  severity: critical
  cwe: 416
  rationale: The block may already belong to other data.
  remedy: Free it after its last use.
  keywords: ["free("]
  rule:
    any: [{ kind: expression_statement }, { kind: return_statement }, { kind: declaration }]
    all:
      - follows:
          kind: expression_statement
          regex: '^\w*free\(\w+\);$'
          has: { has: { field: arguments, has: { kind: identifier, pattern: $POINTER } } }
      - has:
          stopBy: end
          any:
            - { kind: field_expression, has: { field: argument, pattern: $POINTER } }
            - kind: call_expression
              regex: '^free\('
              has: { field: arguments, has: { pattern: $POINTER } }
    not:
      any:
        - { regex: sizeof }
        - { follows: { regex: '^\w+_free\(', not: { regex: '^([A-Z]+|g)_free\(' } } }
  examples:
    invalid: ["void f() { free(node); next = node->next; }"]
    valid: ["void f() { free(node); node = NULL; }"]

- id: c/string-pointer-comparison
  title: A string is compared by address
  category: defect
  severity: high
  cwe: 597
  language: c
  rationale: The operator compares two pointers and not the text.
  remedy: Use `strcmp`.
  keywords: ['= "', '" ==', '" !=', '=="', '!="', '"==', '"!=']
  rule:
    kind: binary_expression
    all: [{ has: { field: operator, regex: "^[!=]=$" } }, { has: { kind: string_literal } }]
  examples:
    invalid: ['void f() { if (mode == "r") go(); }', 'void f() { if (mode!="r") go(); }']
    valid:
      - 'void f() { if (strcmp(mode, "r") == 0) go(); }'
      - "void f() {\n#if A\nif (a) go();\n#endif\nelse if (getenv(\"B\") != NULL) { go(); }\n}"

- id: c/assignment-as-condition
  remedy: Compare with `==`.
  rule:
    kind: assignment_expression
    regex: '^[\w.>-]+\s*=\s*(-?\d+|[A-Z_][A-Z0-9_]+|true|false|nullptr)$'
    inside: { inside: { kind: if_statement, field: condition } }
  examples:
    invalid: ["void f() { if (state = 0) go(); }"]
    valid: ["void f() { if ((p = next())) go(); }"]

- id: c/empty-if
  title: A semicolon ends the if before its block
  category: defect
  severity: high
  cwe: 483
  rationale: The block runs whatever the condition.
  remedy: Delete the semicolon.
  keywords: ["if (", "if("]
  rule:
    kind: if_statement
    has: { field: consequence, regex: ^;$ }
    precedes: { kind: compound_statement }
  examples:
    invalid: ["void f() { if (ok); { go(); } }"]
    valid: ["void f() { if (ok) { go(); } }"]

- id: c/mask-precedence
  title: A comparison binds tighter than the bit mask
  category: defect
  severity: high
  cwe: 783
  rationale: "`a & B == 0` means `a & (B == 0)`."
  remedy: Put brackets around the mask.
  keywords: [" & ", " | "]
  rule:
    kind: binary_expression
    all:
      - { has: { field: operator, regex: "^[&|]$" } }
      - has:
          field: right
          kind: binary_expression
          has: { field: operator, regex: "^[!=]=$" }
    not: { has: { field: left, regex: "[=<>]" } }
  examples:
    invalid: ["void f() { if (flags & DIRTY == 0) go(); }"]
    valid: ["void f() { if ((flags & DIRTY) == 0) go(); }"]

- id: c/memset-arguments-swapped
  title: memset is given a length of zero
  category: defect
  severity: high
  cwe: 683
  rationale: Nothing is written. The value comes before the length.
  remedy: Swap the last two arguments.
  keywords: [memset]
  rule: { kind: call_expression, regex: '^(\w+_|std::)?memset\(.*,\s*0\)$' }
  examples:
    invalid: ["void f() { memset(p, sizeof *p, 0); }"]
    valid: ["void f() { memset(p, 0, sizeof *p); }"]

- id: c/no-room-for-terminator
  title: A string buffer has no room for its terminator
  category: security
  severity: high
  cwe: 193
  rationale: "`strlen` does not count the final zero, which is then written past the end."
  remedy: Allocate `strlen(s) + 1`.
  keywords: [strlen]
  rule:
    kind: call_expression
    regex: '^(\w+_)?malloc\((\w+_)?strlen\([^()]*\)\)$'
    inside: { kind: function_definition, stopBy: end, regex: "strcpy|sprintf|strcat" }
  examples:
    invalid: ["void f() { p = malloc(strlen(s)); strcpy(p, s); }"]
    valid: ["void f() { p = malloc(strlen(s) + 1); strcpy(p, s); }"]

- id: c/identical-branches
  rule:
    any: [{ kind: if_statement }, { kind: conditional_expression }]
    all:
      - has: { field: consequence, pattern: $A }
      - has:
          field: alternative
          any: [{ pattern: $A }, { kind: else_clause, has: { pattern: $A } }]
  examples:
    invalid: ["void f() { if (a) { go(1); } else { go(1); } }"]
    valid: ["void f() { x = wide ? 10 : 20; }"]
