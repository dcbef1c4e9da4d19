# Which of Ruff's rules are reported, and as what. The keys are described in mcp-servers/analyzers/lint/rules.ts.
- id: F821
  codes: [F821]
  title: A name is not defined
  category: defect
  severity: high
  tests: true
  rationale: The line raises a NameError when it runs.
  remedy: Import or define the name, or correct its spelling.
  examples:
    { invalid: ["def f(cart):\n  return cart.total * rate"], valid: ["from rates import *\nprint(rate, _('a'))"] }

- codes: [F501, F502, F503, F505, F506, F507, F508, F509, F521, F524, F525, PLE1300, PLE1307]
  title: A format and its arguments do not match
  category: defect
  severity: high
  cwe: 685
  rationale: Formatting raises an error whenever the line runs.
  remedy: Give each placeholder one argument of its kind.
  examples: { invalid: ["'%s of %s' % (1,)", "'{} of {}'.format(1)"], valid: ["'%s of %s' % (1, 2)"] }

- codes:
    [
      F621,
      F622,
      F633,
      F701,
      F702,
      F706,
      F707,
      F823,
      PLE0100,
      PLE0115,
      PLE0117,
      PLE0118,
      PLE0241,
      PLE0302,
      PLE0303,
      PLE0305,
      PLE0307,
      PLE0308,
      PLE0309,
      PLE0604,
      PLE0605,
      PLE0643,
      PLE1132,
      PLE1507,
      PLE1700,
    ]
  title: This fails whenever it runs
  category: defect
  severity: high
  rationale: Python refuses it, whatever the values are.
  remedy: Correct what the title names.
  examples:
    invalid: ["count = 0\ndef add():\n  count += 1", "class A:\n  def __len__(self, other): return 0"]
    valid: ["count = 0\ndef add():\n  global count\n  count += 1"]

- codes: [F504, F522, F523, F634, PLE1519, PLE1520]
  title: Part of this has no effect
  category: defect
  severity: medium
  rationale: A value that is given here is never used as it seems to be.
  remedy: Correct what the title names.
  examples: { invalid: ["'no {}'.format(1, 2)", "if (a, b): pass"], valid: ["'no {}'.format(1)"] }

- id: format-arguments
  codes: [PLE1205, PLE1206]
  unless: \{[\w:.!]*\}
  title: A log message and its arguments do not match
  category: defect
  severity: medium
  cwe: 685
  rationale: The message is lost, and a logging error is printed in its place.
  remedy: Give each placeholder one argument.
  examples:
    invalid: ["import logging\nlogging.info('%s of %s', 1)"]
    valid: ["import logging\nlogging.info('%s', 1, exc_info=True)", "from loguru import logger\nlogger.info('{}', 1)"]

- id: python/bare-except
  codes: [E722]
  title: A bare except also catches Ctrl-C and exit
  keepsTitle: true
  category: defect
  severity: medium
  cwe: 396
  rationale: It catches `KeyboardInterrupt`, `SystemExit` and task cancellation, so the program cannot be stopped there.
  remedy: Name the exceptions that you expect, or at least `Exception`.
  examples:
    invalid: ["try:\n  run()\nexcept:\n  log()"]
    valid: ["try:\n  run()\nexcept:\n  undo()\n  raise"]

- id: python/mutable-default
  codes: [B006]
  title: A mutable default is one object, shared by all calls
  keepsTitle: true
  category: defect
  severity: medium
  rationale: The default is made once, so whatever one call puts in it is still there for the next.
  remedy: Default to `None` and make the value inside the function.
  examples:
    invalid: ["def add(item, items=[]): items.append(item)", "def f(a: dict = {}): return a"]
    valid: ["def add(items=()): pass"]

- id: python/identity-with-literal
  codes: [F632]
  title: "`is` compares identity with a literal, not its value"
  keepsTitle: true
  category: defect
  severity: high
  cwe: 597
  rationale: Equal strings and numbers need not be the same object.
  remedy: Use `==` or `!=`.
  examples: { invalid: ["state is 'done'"], valid: ["state is None"] }

- id: python/assert-tuple
  codes: [F631]
  title: An assertion on a tuple always passes
  keepsTitle: true
  category: defect
  severity: high
  cwe: 571
  tests: true
  rationale: The brackets make a tuple of the condition and the message, and such a tuple is always true.
  remedy: Remove the outer brackets.
  examples: { invalid: ["assert (total > 0, 'empty')"], valid: ["assert (total > 0), 'empty'"] }

- id: python/blocking-in-async
  codes: [ASYNC210, ASYNC251]
  title: A blocking call stops the event loop
  keepsTitle: true
  category: performance
  severity: medium
  rationale: No other task runs until the call returns.
  remedy: Await the async counterpart, or use `asyncio.to_thread`.
  examples:
    invalid:
      ["from time import sleep\nasync def poll():\n  sleep(1)", "import requests\nasync def f():\n  requests.get(url)"]
    valid: ["import time\ndef poll():\n  time.sleep(1)"]

- id: python/breakpoint
  codes: [T100]
  message: (breakpoint|set_trace)` used
  unless: ^\s*from\s
  keepsTitle: true
  tests: true
  examples: { invalid: ["breakpoint()", "import pdb; pdb.set_trace()"], valid: ["editor.breakpoint()", "import pdb"] }

- id: duplicate-key
  codes: [F601]
  examples: { invalid: ['x = {''a'': 1, "a": 2}'], valid: ["x = {'1': 1, 1: 2}"] }

- id: unused-variable
  codes: [F841]
  unless: ^\s*(except|with|async with)\b
  examples:
    invalid: ["def f():\n  total = g()"]
    valid: ["def f():\n  total = g()\n  return locals()", "def f():\n  try: g()\n  except KeyError as error: pass"]
