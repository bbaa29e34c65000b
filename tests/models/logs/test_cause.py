import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.logs.cause import cause_of_death

JAVA_FRAMES = "\tat com.example.Pool.open(Pool.java:12)\n" * 90
PYTHON_FRAMES = 'Traceback (most recent call last):\n  File "/app/main.py", line 3, in <module>\n    start()\n'
GO_FRAMES = "\ngoroutine 1 [running]:\nmain.(*Server).Run(0xc000010, {0x1, 0x2})\n\t/src/main.go:12 +0x1d\n" * 40
DIRECT = "\nThe above exception was the direct cause of the following exception:\n\n"
HANDLING = "\nDuring handling of the above exception, another exception occurred:\n\n"
NO_DATABASE = f"java.sql.SQLException: Too many connections\n{JAVA_FRAMES}"

LOGS = {
    "java.net.ConnectException: Connection refused": (
        "2024-05-14 10:00:00.123 ERROR 1 --- [main] o.s.boot.SpringApplication : Application run failed\n"
        f"org.example.BeanException: cannot make the pool\n{JAVA_FRAMES}"
        f"Caused by: java.net.ConnectException: Connection refused\n{JAVA_FRAMES}"
        "\tSuppressed: java.io.IOException: closed\n\t... 12 more\nINFO shutdown complete"
    ),
    "java.sql.SQLException: Too many connections": (
        f"{NO_DATABASE}INFO going on\nCaused by: org.example.SetupException: dialect cannot be null\n{JAVA_FRAMES}"
    ),
    "java.lang.IllegalStateException: no queue named orders": (
        f"{NO_DATABASE}INFO connected\n"
        'Exception in thread "main" java.lang.IllegalStateException: no queue named orders\n'
        f"{JAVA_FRAMES}Caused by: java.io.EOFException\n{JAVA_FRAMES}"
    ),
    "Port 80 is in use.": "APPLICATION FAILED TO START\n***\n\nDescription:\n\nPort 80 is in use.\n",
    "KeyError: 'DB_URL'": f"{PYTHON_FRAMES}KeyError: 'DB_URL'\n{DIRECT}{PYTHON_FRAMES}RuntimeError: bad settings",
    "RuntimeError: set DB_URL": f"{PYTHON_FRAMES}KeyError: 'DB_URL'\n{DIRECT}{PYTHON_FRAMES}RuntimeError: set DB_URL",
    "ValueError: bad port": f"{PYTHON_FRAMES}KeyError: 'cached'\n{HANDLING}{PYTHON_FRAMES}ValueError: bad port",
    "socket.gaierror: [Errno -2] Name or service not known": (
        f"{PYTHON_FRAMES}socket.gaierror: [Errno -2] Name or service not known\n{HANDLING}{PYTHON_FRAMES}app.Down: no"
    ),
    "panic: assignment to entry in nil map": f"panic: assignment to entry in nil map\n{GO_FRAMES}exit status 2",
    "Error: Cannot find module 'pg'": (
        "  throw err;\n\nError: Cannot find module 'pg'\n    at load (a.js:1:2) {\n  code: 'X'\n}\n\nNode.js v20"
    ),
    "Error: connect ECONNREFUSED 10.0.0.1:80": (
        "TypeError: fetch failed\n    at main (a.js:1:2) {\n  [cause]: Error: connect ECONNREFUSED 10.0.0.1:80\n}"
    ),
    "PORT is not a number": "thread 'main' panicked at src/main.rs:2:5:\nPORT is not a number\nnote: run with more",
    "No such file (os error 2)": "Error: no start\n\nCaused by:\n    0: no config\n    1: No such file (os error 2)",
    "System.Net.Sockets.SocketException (111): Connection refused": (
        "Unhandled exception. Npgsql.NpgsqlException (0x80004005): Failed to connect\n"
        " ---> System.Net.Sockets.SocketException (111): Connection refused\n   at Program.Main()"
    ),
    "app.rb:3:in 'fetch': key not found (KeyError)": "app.rb:3:in 'fetch': key not found (KeyError)\n\tfrom app.rb:9",
    "no kind Widget is registered": (
        f"F0514 10:00:00.000001       1 main.go:40] no kind Widget is registered\n{GO_FRAMES}"
        "E0514 10:00:00.000002       1 lease.go:9] could not give up the lease"
    ),
    "cannot start: disk is full": json.dumps({"level": "fatal", "msg": "cannot start", "error": "disk is full"}),
    "no broker: timed out": json.dumps({"level": 60, "msg": "no broker", "err": {"message": "timed out"}}),
    "java.io.IOException: bad key store": json.dumps(
        {
            "level": "ERROR",
            "message": "run failed",
            "stack_trace": "a.B: c\nCaused by: java.io.IOException: bad key store",
        }
    ),
    'loading config: unknown field "x"': r'ts=1 level=error msg="loading config" err="unknown field \"x\""',
    'host not found in upstream "api"': '2024/05/14 10:00:00 [emerg] 1#1: host not found in upstream "api"',
    "Table 'user' is corrupt": "7 [ERROR] [MY-1] [Server] Table 'user' is corrupt\n7 [ERROR] [MY-2] [Server] Aborting",
    'role "shop" does not exist': '2024-05-14 10:00:00.000 UTC [1] FATAL:  role "shop" does not exist',
    "exec /app: exec format error": "exec /app: exec format error",
    "/start.sh: line 3: serve: not found": "starting\n/start.sh: line 3: serve: not found",
    "flag provided but not defined: -x": "flag provided but not defined: -x\nUsage of app:\n  -v\tsay more\n",
}


@pytest.mark.parametrize("prefix", ["", "2024-05-14T10:00:00.123456789+08:00 ", "2024-05-14T10:00:00Z stderr F "])
@pytest.mark.parametrize("cause", LOGS)
def test_the_line_that_says_why(cause, prefix):
    log = "INFO starting\nERROR telemetry is off: no endpoint\n" + "INFO ready\n" * 40 + LOGS[cause]
    assert cause_of_death("".join(f"{prefix}{line}\r\n" for line in log.split("\n"))) == cause


@pytest.mark.parametrize(
    "log",
    [
        "",
        "listening on :8080",
        "57 [Note] Access denied for user 'root'@'::1'",
        "WARN retrying after an ERROR: connection refused",
        json.dumps({"severity": "info", "message": "error budget is fine"}),
        "ERROR the cache is down\n" + "INFO served a request\n" * 9,
        NO_DATABASE + "INFO served a request\n" * 31,
    ],
)
def test_a_log_that_ends_in_no_failure(log):
    assert cause_of_death(log) == ""


def test_a_long_line_is_scrubbed_before_it_is_cut_and_keeps_its_end():
    cause = cause_of_death(f"FATAL {'very ' * 44}postgres://app:{'hunter2' * 9}@db/shop {'long ' * 99}is refused")
    assert (len(cause), "hunter2" in cause, cause.endswith("is refused")) == (500, False, True)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(sorted({line for log in LOGS.values() for line in log.split("\n")})) | st.text()))
def test_any_log_gives_at_most_one_line(lines):
    assert "\n" not in cause_of_death("\n".join(lines))


def test_a_line_that_only_points_to_the_log_gives_way_to_the_error_before_it():
    log = "Fatal error: cannot open ledger.db: Permission denied\nFatal error in storage, see the log above. Stopping."
    assert cause_of_death(log).endswith("Permission denied")
