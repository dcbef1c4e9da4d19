// Runs trials at the end of one module of the project, inside the sandbox. `../session.ts` describes the protocol.
// The project's files arrive as CommonJS, and the watched ones with the probes that `probes.ts` puts in.
const childProcess = require("node:child_process");
const crypto = require("node:crypto");
const { readFileSync, writeSync } = require("node:fs");
const { createRequire, isBuiltin } = require("node:module");
const { signals } = require("node:os").constants;
const paths = require("node:path");
const { createInterface } = require("node:readline");
const { setImmediate: nextTurn, setTimeout: wait } = require("node:timers/promises");
const { format, types } = require("node:util");
const vm = require("node:vm");

const [maxItems, maxDepth, maxText, maxCalls, maxTouches, maxTimers] = [30, 6, 8000, 400, 5000, 20];
const outsideWorld = /^(node:)?(fs|child_process|net|tls|https?2?|dns|dgram|os|worker_threads|readline)(\/|$)/;
const browserGlobals = `window document navigator location history localStorage sessionStorage fetch alert Image
  HTMLElement HTMLInputElement HTMLTextAreaElement Element Node FileReader ResizeObserver requestAnimationFrame
  cancelAnimationFrame getComputedStyle`.split(/\s+/);
const { stringify } = JSON;
const { basename, dirname, resolve } = paths;
const RealDate = Date;
const exit = process.exit.bind(process);

let job;
/** All that one trial may alter, so that the next starts clean. */
let trial;
let scope = {};

function startTrial({ answers, steps = Infinity, seconds = Infinity, wallSeconds = Infinity }) {
  trial = {
    loading: !answers,
    answers: new Map(Object.entries(answers ?? {})),
    steps,
    wallSeconds,
    deadline: process.cpuUsage().user + seconds * 1e6,
    values: new Map(),
    used: {},
    calls: [],
    observed: [],
    lines: new Set(),
    timers: [],
    touches: 0,
    printed: "",
    now: job.clock * 1000,
    chance: job.seed,
  };
}

function stop(ending) {
  trial.stopped ??= ending;
  throw new Error("stopped");
}

function touch() {
  if (++trial.touches > maxTouches && !trial.loading) stop("invalid");
}

// Time and chance

function tameTheWorld() {
  const now = () => trial.now;
  // A subclass would break libraries that compare constructors.
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, made) => Reflect.construct(target, args.length ? args : [now()], made),
    apply: () => new RealDate(now()).toString(),
  });
  RealDate.prototype.constructor = Date;
  RealDate.now = performance.now = now;
  Math.random = () => {
    trial.chance = (Math.imul(trial.chance, 1664525) + 1013904223) >>> 0;
    return trial.chance / 2 ** 32;
  };
  crypto.randomBytes = (size) => Buffer.from(Array.from({ length: size }, () => Math.random() * 256));
  crypto.randomUUID = globalThis.crypto.randomUUID = () => crypto.randomBytes(16).toString("hex");
  globalThis.setTimeout = globalThis.setInterval = (action, delay, ...args) => {
    const timer = { ref: () => timer, unref: () => timer };
    trial.timers.push({ timer, at: now() + (Number(delay) || 0), fire: () => action(...args) });
    return timer;
  };
  globalThis.clearTimeout = globalThis.clearInterval = (cleared) => {
    trial.timers = trial.timers.filter(({ timer }) => timer !== cleared);
  };
  for (const level of ["log", "info", "warn", "error", "debug"]) {
    console[level] = (...args) => {
      trial.printed += `${format(...args.map((each) => (standIns.has(each) ? show(each) : each)))}\n`;
    };
  }
  // These refuse anything but a string.
  for (const name of ["join", "resolve", "basename", "dirname", "extname"]) {
    const real = paths[name];
    paths[name] = (...parts) => real(...parts.map((part) => (standIns.has(part) ? String(part) : part)));
  }
  const lenient =
    (name, otherwise) =>
    (real, ...rest) => {
      const args = rest.find(Array.isArray);
      return standIns.has(args[0]) ? standIn(name)(...args) : otherwise(real, ...rest);
    };
  JSON.parse = new Proxy(JSON.parse, { apply: lenient("JSON.parse", Reflect.apply) });
  globalThis.URL = new Proxy(URL, { construct: lenient("URL", Reflect.construct) });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) childProcess[name] = impatient(childProcess[name]);
  process.exit = (code) => fail(new Error(`process.exit(${code ?? ""})`));
  // A variable that is unset here may well be set where the code really runs.
  process.env = new Proxy(process.env, { get: (all, name) => all[name] ?? variable(name) });
  for (const name of browserGlobals) globalThis[name] = standIn(name);
  for (const event of ["unhandledRejection", "uncaughtException"]) process.on(event, () => {});
}

/** The lines at which an earlier trial waited in vain for a program, such as an editor. */
const deadEnds = new Set();

const isSignal = (signal) =>
  Object.entries(signals)
    .flat()
    .includes(signal?.toUpperCase?.() ?? signal);

/** Whether our limit may go into these options. What Node would refuse must reach it as it is. */
function takesLimit(options, limit) {
  if (typeof options !== "object" || !options || Array.isArray(options)) return false;
  const [timeout, signal] = [options.timeout ?? 0, options.killSignal ?? "SIGTERM"];
  return Number.isInteger(timeout) && (timeout === 0 || timeout >= limit) && isSignal(signal);
}

/** The arguments after the command, as Node reads them. The three functions differ in what they take for no options. */
function listAndOptions(name, [first, second]) {
  if (name === "execSync") return [[], { ...first }];
  const isLenient = name === "execFileSync";
  if (isLenient && typeof first === "function") return [[], {}];
  if (first != null && !Array.isArray(first)) return [[], first];
  return [[first], second === undefined || (isLenient && second === null) ? {} : second];
}

/** Not even `vm` ends such a wait. It gets its time once, and little at the same line again. */
const impatient =
  (real) =>
  (command, ...rest) => {
    const [list, options] = listAndOptions(real.name, rest);
    const early = deadEnds.has(trial.line);
    // Short of the trial's own limit, which would end it before the line is noted.
    const timeout = Math.ceil(trial.wallSeconds * 1000 * (early ? 0.05 : 0.8));
    if (trial.loading || !takesLimit(options, timeout)) return real(command, ...rest);
    const started = process.uptime();
    try {
      return real(command, ...list, { ...options, timeout, killSignal: "SIGKILL" });
    } finally {
      if ((process.uptime() - started) * 1000 >= timeout - 1) {
        deadEnds.add(trial.line);
        trial.early ||= early;
        stop("hung");
      }
    }
  };

function variable(name) {
  if (typeof name !== "string") return undefined;
  touch();
  return answer(`process.env.${name}`)?.value;
}

// Stand-ins

const standIns = new WeakMap();

/** The answer with the longest name that ends this key: `cart.item.price`, then `item.price`, then `price`. */
function answer(key) {
  const parts = key.split(".");
  const name = parts.map((_, start) => parts.slice(start).join(".")).find((each) => trial.answers.has(each));
  if (name === undefined) return undefined;
  trial.used[key] = name;
  return { value: evaluate(`return (${trial.answers.get(name)})`) };
}

/** What a stand-in gives at a path: what was put there, an answer, or another stand-in. */
function reach(path, ...keys) {
  touch();
  if (!trial.values.has(path)) {
    const found = keys.reduce((earlier, key) => earlier ?? answer(key), undefined);
    trial.values.set(path, found ? found.value : standIn(path.length < 200 ? path : "…", keys.at(-1).slice(-200)));
  }
  return trial.values.get(path);
}

/** Only a stand-in that `new` made is known to be of one class. */
const classOf = (value) => /^new ([\w$.]+)\([^()]*\)$/.exec(standIns.get(value))?.[1];
const joined = (outer, name) => (outer ? `${outer}.${name}` : name);
const isProtocol = (name) => typeof name === "symbol" || /^(then|toJSON|\$\$typeof|@@.*|fantasy-land.*)$/.test(name);

/** Gives an object's missing fields as stand-ins. */
const opened = (object) =>
  new Proxy(object, {
    get: (target, name, self) =>
      name in target || isProtocol(name) ? Reflect.get(target, name, self) : reach(`this.${name}`, `this.${name}`),
  });

/** Takes the place of what is missing. It accepts everything and notes the calls. A module's members go by their names. */
function standIn(path, key = path, isModule = false) {
  const call = (prefix, args) => {
    // While a module loads, this is a wrapper such as `memo` or `debounce`.
    if (trial.loading && typeof args[0] === "function" && !standIns.has(args[0])) return args[0];
    const given = args.map(showArgument).join(", ");
    trial.calls.push(`${prefix}${path}(${given})`.slice(0, maxText));
    const text = `${prefix}${path}(${given.length <= 30 ? given : "…"})`;
    const isLookup = key.endsWith(".get") && typeof args[0] === "string";
    return reach(text, ...(isLookup ? [key.slice(0, -3) + args[0]] : []), `${key}()`);
  };
  const primitive = (hint) => {
    touch();
    const found = answer(key);
    return found && !standIns.has(found.value) ? found.value : hint === "number" ? 1 : `‹${path}›`;
  };
  const special = new Map([
    [Symbol.toPrimitive, primitive],
    [Symbol.iterator, () => [self[0], self[1]].values()],
    [Symbol.hasInstance, (value) => standIns.has(value) && (classOf(value) ?? path) === path],
    ["toJSON", primitive],
    ["toString", primitive],
    // The compiler calls an imported function this way.
    ["call", (_, ...args) => call("", args)],
    ["__esModule", true],
    ["prototype", opened({})],
  ]);
  // biome-ignore lint/complexity/useArrowFunction: an arrow function cannot be constructed or extended.
  const self = new Proxy(function () {}.bind(), {
    get(_, name) {
      if (special.has(name) || isProtocol(name)) return special.get(name);
      if (isModule) return name === "default" ? standIn(path) : reach(name, joined(key, name));
      return reach(joined(path, name), joined(key, name));
    },
    set(_, name, value) {
      trial.calls.push(`set ${path}.${String(name)} = ${show(value)}`);
      trial.values.set(joined(path, String(name)), value);
      return true;
    },
    has: (_, name) => !isProtocol(name),
    apply: (_, __, args) => call("", args),
    construct(_, args, made) {
      if (made !== self) return Object.create(made.prototype);
      const result = call("new ", args);
      return Object(result) === result ? result : standIn(path);
    },
  });
  standIns.set(self, path);
  return self;
}

/** Nothing else would call a function that is handed to a stand-in or to an element. */
function showArgument(value) {
  if (typeof value !== "function" || standIns.has(value) || trial.loading || trial.inCallback) return show(value);
  trial.inCallback = true;
  try {
    return `‹() => ${show(value(standIn("item"), standIn("other")))}›`;
  } catch {
    return "‹function›";
  } finally {
    trial.inCallback = false;
  }
}

function fail(error) {
  throw error;
}

/** JSX as plain data. */
class Markup {
  constructor(type, props, ...children) {
    this.type = typeof type === "string" ? type : (standIns.get(type) ?? type?.name ?? "");
    this.props = props ?? {};
    this.children = children.flat(9).filter((child) => child != null && typeof child !== "boolean" && child !== "");
  }
}

const computed = (initial) => (typeof initial === "function" ? initial() : initial);
class Component {
  constructor(props) {
    this.props = props;
  }
  setState(state) {
    standIn("this.setState")(state);
  }
}
/** Real hooks work only while React renders. */
const react = {
  Component,
  PureComponent: Component,
  createElement: (...args) => new Markup(...args),
  useState: (initial) => [(answer("useState()") ?? { value: computed(initial) }).value, standIn("setState")],
  useReducer: (_, initial) => [initial, standIn("dispatch")],
  useRef: (initial) => ({ current: initial ?? standIn("ref.current") }),
  useMemo: computed,
  useCallback: (action) => action,
  useEffect: (effect) => void trial.timers.push({ at: trial.now, fire: effect }),
  useLayoutEffect: (effect) => react.useEffect(effect),
};
const fakeReact = new Proxy(react, {
  get: (_, name) => (name === "default" ? fakeReact : (react[name] ?? standIn("React", "React", true)[name])),
});

// Loading

const modules = new Map();
const kept = new Map();
/** A page or a framework may define names from outside. */
const injected = new Proxy(
  {},
  {
    has: (_, name) => !(name in globalThis) && name !== "define",
    get: (_, name) => (typeof name === "string" ? reach(name, name) : undefined),
    set: () => true,
  },
);

function loadFile(path) {
  if (modules.has(path)) return modules.get(path);
  const module = { exports: {} };
  modules.set(path, module);
  const file = resolve(path);
  const source = readFileSync(file, "utf8");
  if (path.endsWith(".json")) return Object.assign(module, { exports: JSON.parse(source) });
  const require = Object.assign((name) => importFrom(path, name), { resolve: (name) => name });
  const given = { exports: module.exports, require, module, __filename: file, __dirname: dirname(file) };
  // The block lets the file declare these names for itself.
  const code = `function (${Object.keys(given)}) {${/^["']use strict["']/.exec(source)?.[0] ?? ""};{${source}\n}}`;
  const body = `${job.isolated ? "with (__injected) " : ""}return ${code}`;
  vm.compileFunction(body, ["__injected"], { filename: file })(injected)(...Object.values(given));
  return module;
}

/** Whatever does not load becomes a stand-in. */
function importFrom(from, name) {
  if (name === "react") return fakeReact;
  const path = job.links[from]?.[name];
  const staysReal = path ? job.watched.includes(path) : isBuiltin(name) && !outsideWorld.test(name);
  const missing = () => standIn(basename(name).replace(/\.\w+$|^node:/, ""), undefined, true);
  try {
    if (!job.isolated || staysReal) return path ? loadFile(path).exports : createRequire(resolve(from))(name);
  } catch {
    if (path) modules.set(path, { exports: missing() });
  }
  touch();
  return missing();
}

Object.assign(globalThis, {
  __standIn: (name) => reach(name, name),
  __element: react.createElement,
  __fragment: "",
  __kept: kept,
  /** Notes a function that has no name in its module, with the real variables around it. */
  __keep(name, made) {
    if (trial.loading) kept.set(name, made);
    return made;
  },
  __meta: { env: process.env, url: "file:///module" },
  __expose(path, names) {
    if (path === job.path) scope = names;
  },
  /** One statement that fails costs only the names that it binds. */
  __attempt(name, compute) {
    try {
      return compute();
    } catch {
      return standIn(name);
    }
  },
  __reach(place) {
    trial.line = place;
    trial.lines.add(place);
    trial.entered = true;
    trial.count = (trial.count ?? 0) + 1;
    const isLate = trial.count % 4096 === 0 && process.cpuUsage().user > trial.deadline;
    if (trial.stopped || isLate || trial.count > trial.steps) stop("hung");
  },
});

// Observing

/** A value as text that is equal for equal values: no private fields, and no order of keys. */
function show(value, depth = 0) {
  if (standIns.has(value)) return `‹${standIns.get(value)}›`;
  if (typeof value === "string") return stringify(value.slice(0, maxText));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "<function>";
  if (Object(value) !== value) return Object.is(value, -0) ? "-0" : String(value);
  if (depth > maxDepth) return "…";
  const inner = (item) => show(item, depth + 1);
  const rest = ({ length }) => (length > maxItems ? `, … ${length} in all` : "");
  const list = (items) => Array.prototype.slice.call(items, 0, maxItems).map(inner).join(", ") + rest(items);
  if (value instanceof Markup) return showMarkup(value, depth);
  if (Array.isArray(value)) return `[${list(value)}]`;
  if (types.isDate(value)) return `Date(${value.toJSON()})`;
  if (types.isRegExp(value) || types.isNativeError(value) || value instanceof URL) return String(value);
  const name = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (types.isMap(value) || types.isSet(value) || types.isTypedArray(value)) return `${name}(${list([...value])})`;
  if (types.isBoxedPrimitive(value)) return `${name}(${inner(value.valueOf())})`;
  const isPlain = name === "Object";
  const keys = [...Object.keys(value).sort(), ...(isPlain ? Object.getOwnPropertySymbols(value) : [])];
  const shown = keys
    .filter((key) => isPlain || (key[0] !== "_" && (typeof value[key] !== "function" || standIns.has(value[key]))))
    .slice(0, maxCalls);
  return `${isPlain ? "" : `${name} `}{${shown.map((key) => `${String(key)}: ${inner(value[key])}`).join(", ")}}`;
}

function showMarkup({ type, props, children }, depth) {
  const names = Object.keys(props).filter((name) => props[name] !== undefined);
  const attributes = names.sort().map((name) => ` ${name}={${showArgument(props[name])}}`);
  const inside = children.map((child) => (typeof child === "string" ? child : show(child, depth)));
  return `<${type}${attributes.join("")}>${inside.join("")}</${type}>`;
}

const helpers = {
  fail,
  /** An instance that skipped its constructor. Its fields are stand-ins. */
  bare: (type) => opened(Object.create(type.prototype)),
  require: (name) => importFrom(job.path, name),
  __observe(name, value) {
    trial.observed.push([name, value, show(value)]);
    trial.entered = false;
    return value;
  },
};

/** A name that nothing defines is a stand-in. */
const names = new Proxy(helpers, {
  has: (_, name) => name in scope || !(name in globalThis),
  get(_, name) {
    if (typeof name === "symbol") return undefined;
    if (trial.values.has(`let ${name}`)) return trial.values.get(`let ${name}`);
    return name in scope ? scope[name] : (helpers[name] ?? standIn(name));
  },
  set(_, name, value) {
    if (!Object.getOwnPropertyDescriptor(scope, name)?.set) return Boolean(trial.values.set(`let ${name}`, value));
    const before = scope[name];
    trial.undo = [() => Reflect.set(scope, name, before), ...(trial.undo ?? [])];
    return Reflect.set(scope, name, value);
  },
});

const evaluate = (body) => vm.compileFunction(`with (__names) {${body}\n}`, ["__names"], { filename: "script" })(names);

/** Makes lazy results do their work. */
async function finish(pending) {
  const value = await pending;
  if (standIns.has(value) || !/Generator|Iterator/.test(value?.[Symbol.toStringTag])) return value;
  const items = [];
  for await (const item of value) if (items.push(item) === maxItems) break;
  return items;
}

function describe(error) {
  if (!types.isNativeError(error)) return { ended: "raised", value: show(error) };
  const fault = [TypeError, ReferenceError, RangeError].some((type) => error instanceof type);
  const isOwn = /^\s*at (.* \()?script:/.test(/^\s*at .*/m.exec(error.stack)?.[0]) && fault;
  if (error.syscall) trial.touches++;
  const broken = isOwn || !trial.entered || (fault && /‹|\[Function|function \(\) \{ \[native/.test(error.message));
  return { ended: broken ? "invalid" : "raised", value: `${error.name}: ${error.message}`, fault };
}

/** Only `vm` can end a loop that has no probe in it. */
function limited(action) {
  const timeout = Math.ceil(trial.wallSeconds * 1000);
  try {
    return limited.script.runInContext(Object.assign(limited.context, { action }), { timeout });
  } catch (error) {
    if (error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") trial.stopped = "hung";
    return Promise.reject(error);
  }
}
Object.assign(limited, { script: new vm.Script("action()"), context: vm.createContext() });

async function run(request) {
  const { setup, expression, seconds } = request;
  startTrial(request);
  let outcome;
  const start = () => finish(evaluate(`return (async () => {${setup}\n;return (${expression}\n)})()`));
  const ending = limited(start).then((value) => ({ ended: "returned", value: show(value) }));
  ending.catch(describe).then((ended) => {
    outcome = ended;
  });
  // Timers fire in their order with no wait. Real input and output gets a moment.
  for (let turn = 0; turn < maxTimers && !trial.stopped; turn++) {
    await nextTurn();
    const next = trial.timers.sort((a, b) => a.at - b.at).shift();
    trial.waiting = !next && !outcome && process.getActiveResourcesInfo().some((kind) => /Req|Process/.test(kind));
    if (!next && !trial.waiting) break;
    trial.now = next?.at ?? trial.now;
    await (next ? Promise.race([limited(next.fire)?.catch?.(() => {}), nextTurn()]) : wait(seconds * 50));
  }
  const changes = {};
  try {
    for (const [name, value, before] of trial.observed)
      if (show(value) !== before) changes[name] = [before, show(value)];
  } catch {
    trial.stopped ??= "invalid";
  }
  for (const undo of trial.undo ?? []) undo();
  if (trial.stopped || !outcome) outcome = { ended: trial.stopped ?? "invalid", value: "", waiting: trial.waiting };
  return {
    ...outcome,
    value: outcome.value.slice(0, maxText),
    early: trial.early,
    changes,
    calls: [...new Set(trial.calls)].slice(0, maxCalls),
    used: trial.used,
    standIns: trial.touches > 0,
    lines: [...trial.lines].sort(),
    printed: trial.printed.slice(0, maxText),
  };
}

function reply(value) {
  const bytes = Buffer.from(`\n\x1e${stringify(value)}\n`);
  for (let sent = 0; sent < bytes.length; ) {
    try {
      sent += writeSync(1, bytes, sent);
    } catch (error) {
      if (error.code !== "EAGAIN") exit(1);
    }
  }
}

function load() {
  startTrial({});
  tameTheWorld();
  try {
    loadFile(job.path);
    return { standIns: trial.touches > 0 };
  } catch (error) {
    return { failure: String(error) };
  }
}

async function main() {
  for await (const line of createInterface({ input: process.stdin })) {
    const isFirst = !job;
    job ??= JSON.parse(line);
    reply(isFirst ? load() : await run(JSON.parse(line)));
  }
  exit(0);
}

main();
