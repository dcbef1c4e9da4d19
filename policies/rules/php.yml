- id: php/sql-concatenation
  remedy: Prepare the statement with placeholders and bind the value.
  rule:
    any:
      - { kind: encapsed_string, regex: '(=\s*|({{comparison}}|\(|,)\s*''%?)\{?\$\w' }
      - { kind: binary_expression, regex: '({{comparison}})\s*''?%?["'']\s*\.\s*\$\w' }
    regex: (?is)^.\s*({{statement}})\s
    not: { regex: "(?i){{escaped}}|wrap|parameter" }
  examples:
    invalid:
      - '$db->query("SELECT * FROM users WHERE id = $id");'
      - '$q = "DELETE FROM users WHERE id = " . $_GET["id"];'
    valid: ['$db->prepare("SELECT * FROM $table WHERE id = ?");']

- id: php/shell-concatenation
  remedy: Wrap the value in `escapeshellarg`.
  keywords: [exec, system, passthru, popen]
  rule:
    kind: function_call_expression
    regex: '^\\?(exec|system|shell_exec|passthru|popen)\(\s*("[^"]*\$\w|["''][^"'']*["'']\s*\.\s*\$|{{request}})'
    not: { regex: (?i)escape }
  examples:
    invalid: ['exec("tar xf $name");', "system($_COOKIE['tool']);"]
    valid: ['exec("tar xf " . escapeshellarg($name));']

- id: php/eval
  certainty: lead
  remedy: Parse the data, or look the behaviour up in a table.
  advice: { drops: [eval] }
  rule: { kind: function_call_expression, regex: '^eval\(.*\$' }
  examples: { invalid: ["eval($code);"], valid: ["$redis->eval($script);"] }

- id: php/unserialize-request
  title: Request data is unserialized
  category: security
  severity: critical
  cwe: 502
  rationale: The sender chooses which objects are built, and their magic methods run.
  remedy: Use `json_decode`.
  keywords: [unserialize]
  rule:
    kind: function_call_expression
    regex: '^\\?unserialize\(.*({{request}}|\$request->)'
    not: { regex: allowed_classes }
  examples: { invalid: ["unserialize($_COOKIE['cart']);"], valid: ["unserialize($stored);"] }

- id: php/request-echoed
  title: Request data is written into the page
  category: security
  severity: high
  cwe: 79
  rationale: Markup in the request runs as part of the page.
  remedy: Wrap the value in `htmlspecialchars`.
  keywords: ["$_"]
  rule:
    kind: subscript_expression
    regex: ^{{request}}\[
    inside:
      kind: echo_statement
      stopBy:
        any:
          - { kind: arguments }
          - { kind: cast_expression }
          - { kind: conditional_expression }
  examples:
    invalid: ["echo 'Hi ' . $_GET['name'];"]
    valid: ["echo htmlspecialchars($_GET['name']);"]

- id: php/request-included
  title: The request chooses a file to run
  category: security
  severity: critical
  cwe: 98
  rationale: The sender can name any file on the machine.
  remedy: Map the allowed names to fixed paths.
  keywords: ["$_"]
  rule:
    any:
      - { kind: include_expression }
      - { kind: include_once_expression }
      - { kind: require_expression }
      - { kind: require_once_expression }
    regex: '[^\[]{{request}}\['
  examples: { invalid: ["include $_GET['page'];"], valid: ["include $pages[$_GET['page']];"] }

- id: php/tls-check-disabled
  remedy: Keep the check, and name your own authority in `CURLOPT_CAINFO`.
  keywords: [CURLOPT_SSL]
  rule:
    any: [{ kind: function_call_expression }, { kind: array_element_initializer }]
    regex: '^(curl_setopt\([^,]+,\s*)?CURLOPT_SSL_VERIFY(PEER|HOST)\s*(,|=>)\s*((?i:false)|0)\b'
    not: { inside: { kind: if_statement, stopBy: end } }
  examples:
    invalid: ["curl_setopt($h, CURLOPT_SSL_VERIFYPEER, false);"]
    valid: ["curl_setopt($h, CURLOPT_SSL_VERIFYPEER, true);", "if ($lax) curl_setopt($h, CURLOPT_SSL_VERIFYPEER, 0);"]

- id: php/weak-password-hash
  remedy: Use `password_hash` and `password_verify`.
  rule: { kind: function_call_expression, regex: '(?i)^(md5|sha1)\([^()]*{{password}}' }
  examples: { invalid: ["$hash = md5($password);"], valid: ["$key = md5($path);"] }

- id: php/weak-random
  rationale: "`rand`, `mt_rand` and `uniqid` can be predicted."
  remedy: Use `random_bytes` or `random_int`.
  rule:
    kind: assignment_expression
    regex: '(?i)^\$\w*(token|{{secret}})\s*=.*\b(rand|mt_rand|uniqid)\('
  examples: { invalid: ["$token = md5(uniqid());", "$apiKey = mt_rand();"], valid: ["$delay = rand(1, 5);"] }

- id: php/position-as-boolean
  title: A match at position 0 counts as no match
  category: defect
  severity: medium
  certainty: lead
  cwe: 253
  rationale: The function returns 0 for a match at the start and false for none, and this test cannot tell them apart.
  remedy: Compare with `=== false` or `!== false`, or use `str_contains`.
  keywords: ["pos(", array_search]
  rule:
    kind: function_call_expression
    has: { field: function, regex: ^(stri?pos|array_search)$ }
    inside:
      any:
        - { kind: unary_op_expression, regex: ^! }
        - { kind: parenthesized_expression, inside: { kind: if_statement } }
        - { kind: binary_expression, regex: '\s[!=]=\s*false$' }
  examples:
    invalid: ["if (strpos($url, 'http')) go();"]
    valid: ["if (strpos($url, 'http') !== false) go();"]

- id: php/empty-catch
  style: true
  rule:
    kind: catch_clause
    regex: '^catch\s*\(\\?(Exception|Throwable)\b[^)]*\)\s*\{\s*\}$'
  examples:
    invalid: ["try { save(); } catch (Exception $e) {}"]
    valid: ["try { save(); } catch (Exception $e) { report($e); }"]

- id: php/dump
  title: A dump call was left in
  message: "`$CALL` was left in"
  category: defect
  severity: medium
  cwe: 489
  style: true
  rationale: It writes internal data into the response, and `dd` also ends the request.
  remedy: Delete it.
  keywords: ["dd(", var_dump]
  rule:
    kind: function_call_expression
    has: { field: function, pattern: $CALL, regex: ^(dd|var_dump)$ }
    not:
      inside:
        kind: method_declaration
        stopBy: end
        has: { field: name, regex: "^(dd|dump|debug)" }
  examples: { invalid: ["dd($order);"], valid: ["$query->dd();"] }
