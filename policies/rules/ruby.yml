- id: ruby/sql-concatenation
  remedy: Use a `?` placeholder or a hash of conditions.
  keywords: ["#{"]
  rule:
    kind: string
    regex: (=\s*|({{comparison}})\s*'%?)#\{[a-z@]
    not: { regex: 'quote|sanitize|\.to_i\b|table_name' }
    inside:
      kind: argument_list
      inside:
        has:
          field: method
          regex: ^(where|having|find_by_sql|execute|exec_query|select_all)$
  examples:
    invalid: ['User.where("name = ''#{name}''")']
    valid: ['User.where("name = ?", name)']

- id: ruby/shell-concatenation
  remedy: Pass each argument to `system` on its own.
  keywords: ["#{"]
  rule:
    any:
      - { kind: subshell }
      - { kind: call, regex: '^(system|exec|IO\.popen)[( ]"[^"]*"\)?$' }
    regex: "#\\{[a-z@]"
    not: { regex: (?i)escape }
  examples:
    invalid: ['system("tar xf #{name}")', "`cat #{path}`"]
    valid: ['system("tar", "xf", name)']

- id: ruby/request-as-code
  title: The request chooses what code runs
  category: security
  severity: critical
  cwe: 470
  rationale: The sender can name any method or class, or supply code.
  remedy: Map the allowed names to fixed behaviour.
  advice: { drops: [send, public_send, eval] }
  keywords: ["params["]
  rule:
    kind: call
    regex: '^(([\w@.]+\.)?(eval|send|public_send|instance_eval)[( ]params\[|params\[[^\]]+\]\.(safe_)?constantize$)'
  examples: { invalid: ["order.send(params[:action])"], valid: ["order.send(:total, params[:id])"] }

- id: ruby/unsafe-deserialization
  title: This loader lets the data choose its types
  category: security
  severity: high
  certainty: lead
  cwe: 502
  rationale: Crafted data can build any object, so it is safe only when nobody else can write it.
  remedy: Use JSON or `YAML.safe_load`.
  keywords: [load]
  rule:
    kind: call
    regex: '^(Marshal\.load|YAML\.unsafe_load)\b'
    not: { regex: Marshal\.dump }
  examples: { invalid: ["Marshal.load(cookie)"], valid: ["Marshal.load(Marshal.dump(cart))"] }

- id: ruby/tls-check-disabled
  remedy: Keep `VERIFY_PEER`, and set `ca_file` for your own authority.
  keywords: [VERIFY_NONE]
  rule:
    any: [{ kind: assignment }, { kind: pair }]
    regex: (=|:|=>)\s*OpenSSL::SSL::VERIFY_NONE$
    not:
      inside:
        stopBy: end
        any:
          - { kind: if }
          - { kind: unless }
          - { kind: if_modifier }
          - { kind: unless_modifier }
  examples:
    invalid: ["http.verify_mode = OpenSSL::SSL::VERIFY_NONE"]
    valid: ["http.verify_mode = OpenSSL::SSL::VERIFY_PEER"]

- id: ruby/mass-assignment
  title: Every request parameter is permitted
  category: security
  severity: high
  cwe: 915
  rationale: The sender can set any column, such as a role or an owner.
  remedy: List the allowed keys with `permit`.
  keywords: ["permit!"]
  rule: { kind: call, regex: '^params\b.*\.permit!$' }
  examples:
    invalid: ["User.create(params.require(:user).permit!)"]
    valid: ["params.permit(:name)"]

- id: ruby/rescue-exception
  title: Rescuing Exception also catches signals and exit
  category: defect
  severity: medium
  cwe: 396
  rationale: The process can no longer be stopped there.
  remedy: Rescue `StandardError`.
  keywords: [rescue]
  rule: { kind: rescue, regex: '^rescue\s+Exception\b', not: { regex: '\braise\b' } }
  examples:
    invalid: ["begin\n run\nrescue Exception => e\n log(e)\nend"]
    valid: ["begin\n run\nrescue StandardError\n log\nend"]

- id: ruby/debugger
  tests: true
  keywords: [binding.]
  rule: { kind: call, regex: '^binding\.(pry|irb|break)$' }
  examples: { invalid: ["binding.pry"], valid: ["binding.local_variables"] }
