"""Runs trials at the end of one module of the project, inside the sandbox. `../session.ts` describes the protocol."""

import __future__
import ast
import builtins
import collections.abc
import datetime
import glob
import importlib.machinery
import importlib.util
import io
import itertools
import json
import linecache
import opcode
import os
import random
import re
import signal
import sys
import time
import traceback
import types

ROOT = os.getcwd() + os.sep
SCRIPT = "<script>"
MAX_ITEMS, MAX_DEPTH, MAX_TEXT, MAX_CALLS, MAX_TOUCHES = 30, 5, 8000, 400, 2000
# Showing a value counts against the time of its trial.
MAX_SORTED = 500
TICK = 0.01
# What careless code raises. Any other exception was probably meant.
FAULTS = (TypeError, AttributeError, NameError, LookupError, ArithmeticError, RecursionError, MemoryError)
OUTSIDE_WORLD = {"subprocess", "socket", "shutil", "smtplib", "ssl", "threading", "multiprocessing", "logging"}

requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
for descriptor in (0, 1, 2):
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
job = json.loads(requests.readline())
watched = {ROOT + path: path for path in job["watched"]}


class Stop(BaseException):
    """Ends a trial from outside. Its argument is the ending."""


class Trial:
    """All that one trial may alter, so that the next starts clean."""

    def __init__(self, answers=None, steps=None):
        self.loading = answers is None
        self.answers, self.steps = answers or {}, steps
        self.values, self.used, self.calls, self.observed = {}, {}, [], []
        self.lines, self.entered, self.touches, self.stopped = set(), False, 0, None
        self.now, self.line, self.line_at_tick, self.deadline = job["clock"], None, None, None
        self.work_at_tick, self.early = 0, False

    def stop(self, ending):
        self.stopped = ending
        raise Stop(ending)

    def touch(self):
        self.touches += 1
        if self.touches > MAX_TOUCHES and not self.loading:
            self.stop("invalid")


trial = Trial()

# Time and chance


class AnyDatetime(type):
    def __instancecheck__(cls, value):
        return type.__instancecheck__(REAL_DATETIME if cls is FrozenDatetime else cls, value)


REAL_DATETIME, real_clock = datetime.datetime, time.monotonic


class FrozenDatetime(REAL_DATETIME, metaclass=AnyDatetime):
    now = classmethod(lambda cls, tz=None: cls.fromtimestamp(trial.now, tz))
    utcnow = classmethod(lambda cls: cls.fromtimestamp(trial.now))


def sleep(seconds):
    trial.now += seconds


FrozenDatetime.__name__ = FrozenDatetime.__qualname__ = "datetime"
datetime.datetime = FrozenDatetime
time.time = time.monotonic = time.perf_counter = lambda: trial.now
time.sleep = sleep
os.urandom = random._urandom = lambda size: bytes(random.getrandbits(8) for _ in range(size))
random.seed(job["seed"])


class Environment(type(os.environ)):
    """A variable that is unset here may well be set where the code really runs."""

    def __getitem__(self, name):
        trial.touch()
        return super().__getitem__(name)


os.environ.__class__ = Environment

# Stand-ins

NO_ANSWER = object()
errors = {}


def answer(key):
    """The answer with the longest name that ends this key: `cart.item.price`, then `item.price`, then `price`."""
    parts = key.split(".")
    for start in range(len(parts)):
        name = ".".join(parts[start:])
        if name in trial.answers:
            trial.used[key] = name
            return evaluate(trial.answers[name])
    return NO_ANSWER


def reach(path, *keys):
    """What a stand-in gives at a path: what was put there, an answer, or another stand-in."""
    trial.touch()
    if path not in trial.values:
        found = next((value for value in map(answer, keys) if value is not NO_ANSWER), NO_ANSWER)
        trial.values[path] = StandIn(path, keys[-1]) if found is NO_ANSWER else found
    return trial.values[path]


def member(path, key, name):
    if name.startswith("__"):
        raise AttributeError(name)
    # Only a real class can be raised or caught.
    if re.fullmatch(r"(?=[A-Z])\w*(Error|Exception|DoesNotExist|NotFound|Denied|Timeout|40\d)", name):
        return errors.setdefault(name, type(name, (Exception,), {"__init__": lambda *_, **__: None}))
    return reach(f"{path}.{name}".lstrip("."), f"{key}.{name}".lstrip("."))


def arguments_text(args, named):
    return ", ".join([*map(show, args), *(f"{name}={show(named[name])}" for name in sorted(named))])


class StandIn:
    """Takes the place of what is missing. It accepts everything and notes the calls."""

    def __init__(self, path, key=None):
        self.__dict__.update(_path=path if len(path) < 200 else "…", _key=(key or path)[-200:])

    def __getattr__(self, name):
        return member(self._path, self._key, name)

    def __setattr__(self, name, value):
        trial.calls.append(f"set {self._path}.{name} = {show(value)}")
        trial.values[f"{self._path}.{name}"] = value

    def __call__(self, /, *args, **named):
        is_decorator = len(args) == 1 and not named and isinstance(args[0], (types.FunctionType, type, property))
        if is_decorator and trial.loading:
            return args[0]
        given = arguments_text(args, named)
        trial.calls.append(f"{self._path}({given})"[:MAX_TEXT])
        path = f"{self._path}({given if len(given) <= 30 else '…'})"
        trial.values.update({f"{path}.{name}": value for name, value in named.items()})
        is_lookup = self._key.endswith(".get") and args and type(args[0]) is str
        return reach(path, *([self._key[:-3] + args[0]] if is_lookup else []), f"{self._key}()")

    def __getitem__(self, index):
        return reach(f"{self._path}[{show(index)}]", f"{self._key}.{index if type(index) in (str, int) else 'item'}")

    def __setitem__(self, index, value):
        trial.calls.append(f"set {self._path}[{show(index)}] = {show(value)}")
        trial.values[f"{self._path}[{show(index)}]"] = value

    def __delitem__(self, index):
        trial.calls.append(f"{self._path}.pop({show(index)})")

    def __iter__(self):
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self[index] for index in range(count if operation == UNPACK else 1)])

    def __contains__(self, item):
        return bool(reach(f"{show(item)} in {self._path}", f"{self._key}.contains()"))

    def _as(self, convert, otherwise):
        trial.touch()
        found = answer(self._key)
        return otherwise if found is NO_ANSWER or type(found) is StandIn else convert(found)

    def __mro_entries__(self, bases):
        return (OpenClass("Base", (Open,), {}),)

    def __await__(self):
        return settled(self).__await__()

    __bool__ = lambda self: self._as(bool, True)
    __len__ = lambda self: self._as(len, 1)
    __int__ = __index__ = lambda self: self._as(int, 1)
    __float__ = lambda self: self._as(float, 1.0)
    __str__ = __fspath__ = lambda self: self._as(str, show(self))
    __repr__ = lambda self: show(self)
    __format__ = lambda self, _: str(self)
    __hash__ = lambda self: hash(self._path)
    __eq__ = lambda self, other: self._as(lambda value: value == other, show(self) == show(other))
    __lt__ = lambda self, other: self._as(lambda value: value < other, False)
    __le__ = lambda self, other: self._as(lambda value: value <= other, False)
    __gt__ = lambda self, other: self._as(lambda value: value > other, True)
    __ge__ = lambda self, other: self._as(lambda value: value >= other, True)
    __instancecheck__ = __subclasscheck__ = lambda self, other: self._as(bool, type(other) is StandIn)
    __enter__ = __neg__ = __invert__ = __abs__ = __copy__ = __deepcopy__ = __round__ = lambda self, *_: self
    __exit__ = lambda self, *_: False
    __aenter__ = lambda self: settled(self)
    __aexit__ = lambda self, *_: settled(False)
    keys = property(lambda self: lambda: [])


def operator(form):
    return lambda self, other: reach(form.format(self._path, show(other)), "result")


UNPACK = opcode.opmap["UNPACK_SEQUENCE"]
SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "or": "|", "and": "&"}
for word, sign in SIGNS.items():
    setattr(StandIn, f"__{word}__", operator(f"({{0}} {sign} {{1}})"))
    setattr(StandIn, f"__r{word}__", operator(f"({{1}} {sign} {{0}})"))


async def settled(value):
    """An answer is a plain value, even where the code awaits it."""
    return await value if isinstance(value, collections.abc.Awaitable) and type(value) is not StandIn else value


def open_attribute(self, name):
    try:
        value = object.__getattribute__(self, name)
        # A field that a missing framework declares on the class belongs to the instance.
        if type(value) is not StandIn or name in vars(self):
            return value
    except AttributeError:
        pass
    return member("self", "self", name)


class OpenClass(type):
    def __getattr__(cls, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return member(cls.__name__, cls.__name__, name)


class Open:
    """The base of a class whose real base is missing."""

    __getattribute__ = open_attribute

    def __init__(self, *_, **named):
        vars(self).update(named)

    def __init_subclass__(cls, **_):
        pass


def bare(cls):
    """An instance that skipped its constructor. Its fields are stand-ins."""
    opened = type(cls)(cls.__name__, (cls,), {"__getattribute__": open_attribute, "__module__": cls.__module__})
    opened.__abstractmethods__ = frozenset()
    return next(base for base in cls.__mro__ if base.__module__ == "builtins").__new__(opened)


def fail(error):
    raise error


# Loading


def project_import(name, scope=None, local=None, members=(), level=0):
    """What the project's files import with. Whatever does not load becomes a stand-in."""
    caller = sys._getframe(1)
    module = importlib.util.resolve_name("." * level + name, scope["__package__"]) if level else name
    stand_in = StandIn("" if members else name.partition(".")[0])
    if job["isolated"] and not stays_real(module, members or ()):
        return stand_in
    try:
        return builtins.__import__(name, scope, local, members, level)
    except (Exception, SystemExit):
        is_optional = linecache.getline(caller.f_code.co_filename, caller.f_lineno - 1).strip() == "try:"
        if is_optional:
            raise
        return stand_in


def stays_real(module, members):
    top = module.partition(".")[0]
    if top in getattr(sys, "stdlib_module_names", sys.modules):
        return top not in OUTSIDE_WORLD
    names = [module, *(f"{module}.{each}" for each in members)]
    return any(module_name(path) in names for path in job["watched"])


class Injected(dict):
    """A framework may put names into a module from outside."""

    def __missing__(self, name):
        return reach(name, name) if not trial.loading else fail(KeyError(name))


class SettleAwaits(ast.NodeTransformer):
    def visit_Await(self, node):
        node.value = ast.Call(ast.Name("__settled", ast.Load()), [self.visit(node.value)], [])
        return ast.fix_missing_locations(node)


class Loader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module):
        if not self.path.startswith(ROOT):
            return super().exec_module(module)
        scope = vars(module)
        given = {**vars(builtins), "__import__": project_import, "__settled": settled}
        scope["__builtins__"] = Injected(given) if job["isolated"] else given
        source = self.get_data(self.path)
        if self.path not in watched:
            return self.run_other(source, scope)
        tree = ast.parse(source, self.path)
        if b"await " in source:
            SettleAwaits().visit(tree)
        # One statement that fails costs only the names that it binds.
        for statement in tree.body:
            try:
                # Annotations stay text, as they may name what is missing.
                flags = __future__.annotations.compiler_flag
                exec(compile(ast.Module([statement], []), self.path, "exec", flags), scope)
            except (Exception, SystemExit):
                scope.update({name: StandIn(name) for name in bound_by(statement) if name not in scope})

    def run_other(self, source, scope):
        """A package must load whatever its `__init__` does, or nothing in it could."""
        is_package = "__path__" in scope
        try:
            if is_package and job["isolated"]:
                raise ImportError
            exec(compile(source, self.path, "exec"), scope)
        except (Exception, SystemExit):
            if not is_package:
                raise
            on_disk = {name.removesuffix(".py") for name in os.listdir(scope["__path__"][0])}
            scope["__getattr__"] = lambda name: fail(AttributeError(name)) if name in on_disk else member("", "", name)


def bound_by(statement):
    if hasattr(statement, "name"):
        return [statement.name]
    nodes = list(ast.walk(statement))
    stored = [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return stored + [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]


def import_root(path):
    """The folder above the outermost package that holds a file."""
    folders = [os.path.dirname(path)]
    while folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    packages = [folder for folder in folders[:-1] if os.path.exists(f"{ROOT}{folder}/__init__.py")]
    return os.path.dirname(packages[-1]) if packages else "src" if "src" in folders else ""


def module_name(path):
    return os.path.relpath(path, import_root(path) or ".")[:-3].removesuffix("/__init__").replace("/", ".")


def load():
    roots = [*map(import_root, job["watched"]), "", "src", os.path.dirname(job["path"])]
    sys.path[:0] = [ROOT + root for root in roots[:-1]]
    sys.path.append(ROOT + roots[-1])
    own_files = importlib.machinery.FileFinder.path_hook((Loader, [".py"]))
    sys.path_hooks.insert(0, lambda path: own_files(path) if f"{path}/".startswith(ROOT) else fail(ImportError()))
    sys.path_importer_cache.clear()
    sys.argv = [job["path"]]
    module = importlib.import_module(module_name(job["path"]))
    if module.__file__ != ROOT + job["path"]:
        raise ImportError(f"another module is named {module.__name__}")
    return vars(module)


# Observing


def show(value, depth=0):
    """A value as text that is equal for equal values: no addresses, no private fields and no order in a set."""
    kind = type(value)
    if kind is StandIn:
        return f"‹{value._path}›"
    if depth > MAX_DEPTH:
        return "…"
    inner = lambda item: show(item, depth + 1)

    def listed(texts):
        rest = f", … {len(value)} in all" if len(value) > MAX_ITEMS else ""
        return ", ".join(itertools.islice(texts, MAX_ITEMS)) + rest

    if kind is dict:
        entries = sorted(itertools.islice(value.items(), MAX_SORTED), key=lambda entry: inner(entry[0]))
        return "{" + listed(f"{inner(key)}: {inner(item)}" for key, item in entries) + "}"
    if kind is list:
        return f"[{listed(map(inner, value))}]"
    if kind is tuple:
        return f"({listed(map(inner, value))}{',' * (len(value) == 1)})"
    if kind in (set, frozenset) and value:
        return "{" + listed(sorted(map(inner, value))) + "}"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, (types.FunctionType, types.MethodType, types.BuiltinFunctionType)):
        return "<function>"
    if isinstance(value, collections.abc.Iterator):
        return "<iterator>"
    if kind.__repr__ is not object.__repr__:
        try:
            return re.sub(r" at 0x[0-9a-f]+", "", repr(value)[:MAX_TEXT])
        except Exception:
            pass
    fields = sorted(item for item in getattr(value, "__dict__", {}).items() if item[0][0] != "_")
    return f"{kind.__name__}({', '.join(f'{name}={show(field, depth + 1)}' for name, field in fields)})"


def finish(value):
    """Makes lazy results do their work."""
    if isinstance(value, types.AsyncGeneratorType):
        value = gather(value)
    if isinstance(value, types.CoroutineType):
        import asyncio

        asyncio.sleep = lambda seconds, result=None: settled(result)
        value = asyncio.run(value)
    if isinstance(value, collections.abc.Iterator):
        return [finish(item) for item in itertools.islice(value, MAX_ITEMS)]
    return tuple(map(finish, value)) if type(value) is tuple else value


async def gather(items):
    return [item async for item in items]


def observe(name, value):
    trial.observed.append((name, value, show(value)))
    trial.entered = False
    return value


def trace(frame, event, _):
    path = watched.get(frame.f_code.co_filename)
    if not path:
        return None
    trial.line, trial.line_at_tick = (path, frame.f_lineno), None
    trial.lines.add(trial.line)
    trial.entered = True
    if trial.steps is not None:
        trial.steps -= 1
        if trial.steps < 0:
            trial.stop("hung")
    return trace


# The lines at which an earlier trial waited in vain, as for an editor, a lock or a queue.
dead_ends = set()


def others_work():
    """Whether any other thread or process in the sandbox runs."""
    try:
        for task in glob.glob("/proc/[0-9]*/task/*"):
            with open(f"{task}/stat", "rb") as file:
                if not task.endswith(f"/{os.getpid()}") and re.search(rb"\) [RD] ", file.read()):
                    return True
    except OSError:
        return True
    return False


def tick(*_):
    """A wait gets all its time once. At the same line again, it ends as soon as nothing goes on."""
    if trial.stopped:
        trial.stop("hung")
    # Code that is not watched can compute for long, while the line stays the same.
    is_idle = time.thread_time() - trial.work_at_tick < TICK / 10
    if trial.line_at_tick in dead_ends and is_idle and not others_work():
        trial.early = True
        trial.stop("hung")
    if real_clock() >= trial.deadline:
        dead_ends.update([trial.line] if trial.line else [])
        trial.stop("hung")
    trial.line_at_tick, trial.work_at_tick = trial.line, time.thread_time()


def evaluate(source, mode="eval"):
    """A name that nothing defines is a stand-in."""
    tree = ast.parse(source.strip(), SCRIPT, mode)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in scope and not hasattr(builtins, node.id):
            scope[node.id] = HELPERS.get(node.id) or StandIn(node.id)
    code = compile(tree, SCRIPT, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    return eval(code, scope)


def utc(*parts):
    return FrozenDatetime(*parts, tzinfo=datetime.timezone.utc)


HELPERS = {"bare": bare, "fail": fail, "utc": utc, "__observe": observe}


def describe(error):
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_fault = isinstance(error, FAULTS)
    is_own = frames[-1].f_code.co_filename == SCRIPT and not isinstance(error, AssertionError)
    message = re.sub(r" at 0x[0-9a-f]+", "", str(error))
    if isinstance(error, OSError):
        trial.touches += 1
    broken = is_own or not trial.entered or "StandIn" in message or (is_fault and "‹" in message)
    value = f"{type(error).__name__}: {message}".removesuffix(": ")
    return {"ended": "invalid" if broken else "raised", "value": value, "fault": is_fault}


def run(request):
    global trial
    trial = Trial(request["answers"], request.get("steps"))
    random.seed(job["seed"])
    sys.stdout = sys.stderr = printed = io.StringIO()
    saved, changes = dict(scope), {}
    try:
        # Processor time, so that a busy machine makes no hang. The wall clock only ends a wait.
        signal.setitimer(signal.ITIMER_PROF, request["seconds"], 0.05)
        trial.deadline = real_clock() + request["wallSeconds"]
        signal.setitimer(signal.ITIMER_REAL, TICK if dead_ends else request["wallSeconds"], TICK)
        sys.settrace(trace)
        try:
            finish(evaluate(request["setup"], "exec"))
            value = finish(evaluate(request["expression"]))
            outcome = {"ended": "returned", "value": show(value)}
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            outcome = describe(error)
        after = [(name, before, show(value)) for name, value, before in trial.observed]
        changes = {name: [before, now] for name, before, now in after if now != before}
    except BaseException:
        trial.stopped = trial.stopped or "invalid"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
        sys.settrace(None)
    scope.clear()
    scope.update(saved)
    if trial.stopped:
        outcome = {"ended": trial.stopped, "value": ""}
    return {
        **outcome,
        "value": outcome["value"][:MAX_TEXT],
        "early": trial.early,
        "changes": changes,
        "calls": list(dict.fromkeys(trial.calls))[:MAX_CALLS],
        "used": trial.used,
        "standIns": trial.touches > 0,
        "lines": sorted(f"{path}:{line}" for path, line in trial.lines),
        "printed": printed.getvalue()[:MAX_TEXT],
    }


def reply(value):
    print("\x1e" + json.dumps(value), file=replies, flush=True)


signal.signal(signal.SIGPROF, lambda *_: trial.stop("hung"))
signal.signal(signal.SIGALRM, tick)
try:
    scope = load()
except BaseException as error:
    reply({"failure": f"{type(error).__name__}: {error}"})
    os._exit(0)
reply({"standIns": trial.touches > 0})
for line in requests:
    reply(run(json.loads(line)))
os._exit(0)
