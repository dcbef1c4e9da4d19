- id: java/sql-concatenation
  remedy: Use a `PreparedStatement` with `?` placeholders.
  rule:
    any:
      - kind: binary_expression
        regex: '({{comparison}})\s*''?%?"\s*\+\s*[a-z]|[(,]\s*''"\s*\+\s*[a-z]'
      - { kind: method_invocation, regex: '(?s)^String\.format\(.*=\s*''%s''' }
    regex: (?is)^(String\.format\(\s*)?"+\s*({{statement}}|update\s.+\sset)\s
    not: { regex: "(?i){{escaped}}" }
  examples:
    invalid: ['db.executeQuery("SELECT * FROM users WHERE name = ''" + name + "''");']
    valid: ['db.prepareStatement("SELECT * FROM " + TABLE + " WHERE name = ?");']

- id: java/shell-concatenation
  rationale: Spaces in the value become more arguments, and a shell also runs what follows a semicolon.
  remedy: Give `ProcessBuilder` each argument on its own, without a shell.
  keywords: ["exec(", ProcessBuilder]
  rule:
    any:
      - kind: method_invocation
        regex: '^Runtime\.getRuntime\(\)\s*\.exec\(\s*"[^"]*"\s*\+\s*[a-z]'
      - kind: object_creation_expression
        regex: '^new ProcessBuilder\(.*"(-c|/c)",\s*"[^"]*"\s*\+\s*[a-z]'
  examples:
    invalid: ['Runtime.getRuntime().exec("tar xf " + name);']
    valid: ['new ProcessBuilder("tar", "xf", name);']

- id: java/unsafe-deserialization
  title: Java deserialization runs code from the data
  category: security
  severity: high
  certainty: lead
  cwe: 502
  rationale: The stream chooses which classes are built, so it is safe only when nobody else can write it.
  remedy: Use a format that holds only data, or set an `ObjectInputFilter` that allows a few classes.
  keywords: [ObjectInputStream, XMLDecoder]
  rule: { any: [{ pattern: new ObjectInputStream($IN) }, { pattern: new XMLDecoder($IN) }] }
  examples:
    invalid: ["var in = new ObjectInputStream(socket.getInputStream());"]
    valid: ["new ObjectOutputStream(out);"]

- id: java/tls-check-disabled
  title: TLS certificates or host names are not checked
  remedy: Keep the default checks, and add your own authority to the trust store.
  keywords: [trust, verifier]
  rule:
    any:
      - kind: method_declaration
        all:
          - { has: { field: name, regex: ^checkServerTrusted$ } }
          - { has: { field: body, regex: '^\{\s*(//.*\s*)*\}$' } }
      - kind: field_access
        regex: '^(NoopHostnameVerifier|InsecureTrustManagerFactory|TrustAllStrategy)\.INSTANCE$'
      - kind: lambda_expression
        regex: '->\s*true$'
        inside: { inside: { has: { field: name, regex: "(?i)hostnameVerifier$" } } }
    not: { inside: { kind: if_statement, stopBy: end } }
  examples:
    invalid:
      - "class A { public void checkServerTrusted(X509Certificate[] c, String t) {} }"
      - "b.hostnameVerifier((h, s) -> true);"
    valid: ["rows.removeIf(row -> true);", "if (insecure) b.hostnameVerifier((h, s) -> true);"]

- id: java/weak-hash
  rule: { pattern: MessageDigest.getInstance($NAME) }
  constraints: { NAME: { regex: '(?i)^"(md[25]|sha-?1?)"$' } }
  examples:
    invalid: ['MessageDigest.getInstance("MD5");']
    valid: ['MessageDigest.getInstance("SHA-256");']

- id: java/weak-cipher
  title: A weak cipher or mode is used
  message: The cipher $NAME is weak
  category: security
  severity: high
  cwe: 327
  rationale: DES and RC4 can be broken. ECB, the mode that plain `AES` gets, shows which blocks of the text are equal.
  remedy: Use `AES/GCM/NoPadding` with a fresh nonce.
  keywords: [Cipher]
  rule: { pattern: Cipher.getInstance($NAME) }
  constraints: { NAME: { regex: '(?i)^"(DES|RC[24]|AES"|AES/ECB)' } }
  examples:
    invalid: ['Cipher.getInstance("AES");']
    valid: ['Cipher.getInstance("AES/GCM/NoPadding");']

- id: java/weak-random
  message: "`$NAME` comes from a generator that can be predicted"
  rationale: Two outputs of `Random` give away all the others.
  remedy: Use `SecureRandom`.
  rule:
    any:
      - { pattern: new Random($$$) }
      - { pattern: Math.random() }
      - { pattern: ThreadLocalRandom.current() }
    inside:
      any: [{ kind: variable_declarator }, { kind: method_declaration }]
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
    invalid: ["int otp = new Random().nextInt(999999);"]
    valid:
      - int jitter = new Random().nextInt(9);
      - "class A { void fetchToken() { Thread.sleep(new Random().nextInt(9)); } }"

- id: java/blocking-in-reactive
  title: A blocking call sits in reactive code
  message: "`$CALL` blocks a thread in reactive code"
  category: performance
  severity: high
  rationale: Reactor runs on a few threads. Blocking one stalls every request on it, and `block` throws there.
  remedy: Compose with `flatMap` or `delayElement`, or move the work to `Schedulers.boundedElastic()`.
  keywords: [".block", Thread.sleep]
  rule:
    kind: method_invocation
    regex: \.block(First|Last|Optional)?\([^()]*\)$|^Thread\.sleep\(
    has: { field: name, pattern: $CALL }
    inside:
      kind: method_declaration
      stopBy: { kind: method_declaration }
      has: { field: type, regex: ^(Mono|Flux)< }
      not: { regex: 'boundedElastic|subscribeOn|publishOn|[eE]xecutor|Async\(|new Thread' }
  examples:
    invalid: ["class A { Mono<User> find() { return Mono.just(client.load().block()); } }"]
    valid: ["class A { User find() { return client.load().block(); } }"]

- id: java/field-injection
  title: A dependency is injected into a field
  message: "`$NAME` is injected into a field"
  category: maintainability
  severity: low
  style: true
  rationale: The field cannot be final, and the class cannot be built in a test without the container.
  remedy: Take it as a constructor parameter.
  keywords: ["@Autowired", "@Inject"]
  rule:
    kind: field_declaration
    regex: ^@(Autowired|Inject)\s
    has: { kind: variable_declarator, has: { field: name, pattern: $NAME } }
  examples:
    invalid: ["class A { @Autowired private Orders orders; }"]
    valid: ["class A { @Autowired A(Orders orders) {} }"]

- id: java/string-identity
  message: "`$OPERATOR` compares the identity of $TEXT, not its text"
  rationale: Equal strings need not be the same object, so the result changes with where the string came from.
  remedy: Use `equals`.
  keywords: ["==", "!="]
  rule:
    kind: binary_expression
    all:
      - { has: { field: operator, pattern: $$OPERATOR, regex: "^[!=]=$" } }
      - { has: { kind: string_literal, pattern: $TEXT } }
  examples:
    invalid: ['if (state == "paid") ship();']
    valid: ['if ("paid".equals(state)) ship();', 'x = a + "b";']

- id: java/empty-catch
  rule:
    kind: catch_clause
    has: { field: body, regex: '^\{\s*\}$' }
    not: { regex: '\b({{dropped}})\s*\)' }
  examples:
    invalid: ["try { save(); } catch (IOException e) {}"]
    valid: ["try { save(); } catch (IOException ignored) {}"]

- id: java/print-stack-trace
  rule: { pattern: $ERROR.printStackTrace() }
  examples: { invalid: ["e.printStackTrace();"], valid: ["e.printStackTrace(writer);"] }

- id: java/interrupt-swallowed
  title: An interrupt is caught and forgotten
  category: defect
  severity: low
  cwe: 391
  rationale: Catching the exception clears the flag, so the thread ignores the request to stop.
  remedy: Call `Thread.currentThread().interrupt()` or throw it on.
  keywords: [InterruptedException]
  rule:
    kind: catch_clause
    regex: ^catch\s*\(\s*(final\s+)?InterruptedException\s
    not: { regex: 'interrupt\(\)|\b(throw|break|return)\b|interrupted\s*=|\{\s*\}$' }
  examples:
    invalid: ['try { q.take(); } catch (InterruptedException e) { log.warn("x", e); }']
    valid:
      - "try { q.take(); } catch (InterruptedException e) { Thread.currentThread().interrupt(); }"

- id: java/exception-not-thrown
  keywords: ["Exception("]
  rule:
    pattern: new $TYPE($$$ARGUMENTS)
    inside: { kind: expression_statement, not: { inside: { kind: switch_rule } } }
  constraints: { TYPE: { regex: Exception$ } }
  fix: throw new $TYPE($$$ARGUMENTS)
  examples:
    invalid: ['new IllegalStateException("closed");']
    valid: ['throw new IllegalStateException("closed");']

- id: java/result-of-immutable-dropped
  title: The result of a string method is dropped
  message: The result of `$METHOD` is dropped
  category: defect
  severity: high
  cwe: 252
  rationale: A string never changes; the method returns a new one.
  remedy: Assign the result.
  keywords: ["Case(", substring, replaceFirst, ".strip"]
  rule:
    pattern: $TEXT.$METHOD($$$)
    inside: { kind: expression_statement, not: { inside: { kind: switch_rule } } }
  constraints:
    METHOD:
      regex: ^(toLowerCase|toUpperCase|substring|replaceFirst|stripTrailing|stripLeading)$
  examples: { invalid: ["name.toLowerCase();"], valid: ["name = name.toLowerCase();"] }

- id: java/decimal-from-double
  title: A BigDecimal is made from a double
  message: "`new BigDecimal($VALUE)` is not exactly $VALUE"
  category: defect
  severity: medium
  cwe: 681
  rationale: It keeps the binary rounding error of the double.
  remedy: Pass the number as a string.
  keywords: [BigDecimal]
  rule: { pattern: new BigDecimal($VALUE) }
  constraints:
    VALUE:
      kind: decimal_floating_point_literal
      regex: '^\d*\.\d+$'
      not: { regex: '\.(0|5|25|75)0*$' }
  fix: new BigDecimal("$VALUE")
  examples:
    invalid: ["var rate = new BigDecimal(0.1);"]
    valid: ['var rate = new BigDecimal("0.1");']

- id: java/shared-date-format
  title: A date format is shared between threads
  message: The static `$NAME` is not safe between threads
  category: defect
  severity: medium
  cwe: 362
  rationale: "`SimpleDateFormat` keeps state while it works, so calls at the same time give wrong dates."
  remedy: Use `DateTimeFormatter`.
  keywords: [SimpleDateFormat]
  rule:
    kind: field_declaration
    regex: \bstatic\b
    has:
      kind: variable_declarator
      regex: '=\s*new SimpleDateFormat\('
      has: { field: name, pattern: $NAME }
    not: { inside: { regex: synchronized } }
  examples:
    invalid: ['class A { static final DateFormat DAY = new SimpleDateFormat("dd"); }']
    valid:
      - 'class A { static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("dd"); }'

- id: java/week-year
  title: YYYY is the year of the week, not of the date
  category: defect
  severity: medium
  rationale: In the last days of December it gives the next year.
  remedy: Use `yyyy`.
  keywords: [YYYY]
  rule:
    kind: string_literal
    regex: "YYYY.?MM|(MM|dd).?YYYY"
    inside: { inside: { regex: '^(new SimpleDateFormat|DateTimeFormatter\.ofPattern)\(' } }
  examples:
    invalid: ['DateTimeFormatter.ofPattern("YYYY-MM-dd");']
    valid: ['DateTimeFormatter.ofPattern("yyyy-MM-dd");']

- id: java/return-in-finally
  title: A return in finally discards the exception
  keywords: [finally]
  rule:
    kind: return_statement
    inside: { kind: block, inside: { kind: finally_clause } }
  examples:
    invalid: ["try { run(); } finally { return 1; }"]
    valid: ["try { return run(); } finally { close(); }"]

- id: java/null-check-after-or
  title: A null check lets null through
  message: "`$X` is used exactly when it is null"
  category: defect
  severity: high
  cwe: 476
  rationale: The right side runs only when the value is null, and then throws.
  remedy: Swap `||` and `&&`.
  keywords: ["null"]
  rule: { any: [{ pattern: $X != null || $USE }, { pattern: $X == null && $USE }] }
  constraints: { USE: { any: [{ pattern: $X.$M($$$) }, { pattern: "!$X.$M($$$)" }] } }
  examples:
    invalid: ["if (name != null || !name.isEmpty()) go();"]
    valid: ["if (name == null || name.isEmpty()) go();", "if (a != null || b.ok()) go();"]

- id: java/transactional-private
  title: A Spring annotation on a private method does nothing
  message: Spring's proxy never sees the private method `$NAME`
  category: defect
  severity: high
  rationale: The method runs without the transaction, cache or thread that its annotation asks for.
  remedy: Make it public and call it from another bean.
  keywords: ["@Transactional", "@Async", "@Cacheable"]
  rule:
    kind: method_declaration
    all:
      - has:
          kind: modifiers
          regex: '(?s)@(Transactional|Async|Cacheable)\b.*\bprivate\b'
      - { has: { field: name, pattern: $NAME } }
  examples:
    invalid: ["class A { @Transactional private void pay() {} }"]
    valid: ["class A { @Transactional public void pay() {} }"]

- id: java/identical-branches
  rule:
    any: [{ kind: if_statement }, { kind: ternary_expression }]
    all:
      - { has: { field: consequence, pattern: $A } }
      - { has: { field: alternative, pattern: $A } }
  examples: { invalid: ["if (a) { go(1); } else { go(1); }"], valid: ["x = wide ? 10 : 20;"] }

- id: java/interrupt-caught-broadly
  title: A broad catch swallows an interrupt
  message: "`$CALL` can be interrupted, and the catch of every exception forgets it"
  category: defect
  severity: low
  cwe: 391
  rationale: The thread's interrupt flag is cleared, so a shutdown or cancellation goes unnoticed.
  remedy: Catch `InterruptedException` first, and call `Thread.currentThread().interrupt()` there.
  keywords: [catch]
  rule:
    kind: catch_clause
    regex: '^catch\s*\(\s*(final\s+)?(Exception|Throwable)\s'
    not: { regex: '\bthrow\b' }
    inside:
      not: { regex: 'InterruptedException|interrupt\(\)' }
      has:
        field: body
        has:
          stopBy: { any: [{ kind: lambda_expression }, { kind: class_body }] }
          kind: method_invocation
          pattern: $CALL
          any:
            - regex: '^(Thread\.sleep|\w+\.(waitFor|awaitTermination)|\w*[lL]atch\.await|\w*[fF]uture\.get)\('
            - pattern: $FUTURE.get($$$)
              inside:
                stopBy: end
                has:
                  kind: local_variable_declaration
                  regex: '^(final )?\w*Future<'
                  has: { field: declarator, has: { field: name, pattern: $FUTURE } }
  examples:
    invalid:
      - "try { Thread.sleep(5); } catch (Exception e) { log(e); }"
      - "Future<Cart> cart = load(); try { cart.get(); } catch (Exception e) { log(e); }"
    valid: ["Supplier<Cart> cart = load(); try { cart.get(); } catch (Exception e) { log(e); }"]
