"""A wrapped command cannot tell the wrapper from the person's own terminal."""

import hashlib
import os
import random
import shlex
import signal
import subprocess
import sys
import termios

import psutil
import pytest

from support.processes import has_ended
from terminal.harness import BASH, DESKHAND, PROMPT, Window, eventually


def shell(script):
    return ["--", "sh", "-c", script]


def pass_both_ways(account, data):
    """`tee` keeps what reached the command, and the window what came back."""
    window = account.run(*shell(f"stty raw -echo -iexten; printf ready; head -c {len(data)} | tee arrived"))
    window.expect(b"ready")
    window.type(data)
    assert window.status() == 0
    eventually(lambda: len(window.output) >= len(b"ready" + data))
    return (account.project / "arrived").read_bytes(), bytes(window.output).removeprefix(b"ready")


def test_every_byte_value_and_escape_passes_unchanged(account):
    escapes = b"\x1b[38;2;1;2;3m\x1b[13;2u\x1b[<0;5;7M\x1b]52;c;aGk=\x07\x1b[200~a\r\n\x1b[201~"
    data = bytes(range(256)) + escapes
    assert pass_both_ways(account, data) == (data, data)


# A pty passes 4 KB at a time, so on a busy machine this takes minutes.
@pytest.mark.timeout(600)
def test_100_megabytes_pass_unchanged_both_ways(account):
    data = random.Random(1).randbytes(100_000_000)
    digests = [hashlib.sha256(copy).hexdigest() for copy in (data, *pass_both_ways(account, data))]
    (account.project / "arrived").unlink()
    assert digests == [digests[0]] * 3


def test_input_flags_that_change_bytes_are_lifted_and_put_back(account):
    inside = "stty raw -echo -igncr -inlcr -istrip; printf ready; head -c 3 | od -An -tx1"
    window = account.window(
        "sh", "-c", f"stty igncr inlcr istrip; stty -g; {DESKHAND} run -- sh -c '{inside}'; echo after; stty -g"
    )
    before = window.expect(rb"(\S+)\r\nready")[1]
    window.type(b"\r\n\xe9")
    window.expect(b"0d 0a e9")
    assert window.expect(rb"after\r\n(\S+)\r\n")[1] == before


def test_vim_edits_and_saves_a_file(account):
    window = account.run("--", "vim", "--clean", "-n", "notes.txt")
    window.expect(b"notes.txt")
    window.type("ityped é世\r")
    assert account.deskhand("send", "vim-1", "sent\n\tby a peer\x1b:q!").returncode == 0
    window.type("\x1b:wq\r")
    assert window.status() == 0
    assert (account.project / "notes.txt").read_text().rstrip() == "typed é世\nsent\n\tby a peer\\x1b:q!"
    assert window.modes() == window.first_modes


def test_a_python_repl_takes_keys_messages_and_ctrl_c(account):
    window = account.run("repl", "--", sys.executable, "-q")
    window.expect(b">>> ")
    assert account.deskhand("send", "repl", "import time; answer = 6 * 7").returncode == 0
    window.type("print(answer + 1); [time.sleep(0.1) for _ in range(900)]\r")
    window.expect(b"43\r\n")
    window.type("\x03")
    window.expect(b"(?s)KeyboardInterrupt.*>>> ")
    window.type("exit(answer)\r")
    assert window.status() == 42


def test_the_size_passes_in_cells_and_pixels_and_follows_changes(account):
    script = """
import fcntl, signal, struct, termios
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGWINCH})
while True:
    print(struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))))
    signal.sigwait({signal.SIGWINCH})
"""
    window = account.run("--", sys.executable, "-c", script, size=(31, 101, 808, 496))
    window.expect(rb"\(31, 101, 808, 496\)")
    window.resize(50, 132, 1056, 800)
    window.expect(rb"\(50, 132, 1056, 800\)")


def test_the_command_starts_with_the_same_modes_signals_and_descriptors(account):
    probe = "stty -g; grep -E 'SigBlk|SigIgn' /proc/self/status; ls /proc/self/fd; echo end"
    wrapped = f"{DESKHAND} run -- "
    runs = "".join(f"{prefix}sh -c {shlex.quote(probe)} 7</dev/null; " for prefix in ("", wrapped))
    window = account.window("sh", "-c", f"stty erase ^H iutf8; trap '' USR2; {runs}")
    assert window.expect(b"(?s).*?end\r\n")[0] == window.expect(b"(?s).*?end\r\n")[0]


@pytest.mark.parametrize(
    ("script", "status"), [("exit 0", 0), ("exit 7", 7), ("stty raw; kill -KILL $$", 137), ("kill -TERM $$", 143)]
)
def test_the_status_passes_and_the_terminal_is_restored(account, script, status):
    window = account.run(*shell(f"echo last words; {script}"))
    assert window.status() == status
    window.expect(b"last words")
    assert window.modes() == window.first_modes


def test_signals_sent_to_the_wrapper_reach_the_command(account):
    names = ["INT", "QUIT", "USR1", "USR2"]
    traps = "".join(f"trap 'echo got {name}' {name}; " for name in names)
    window = account.run(*shell(f"ulimit -c 0; {traps} echo ready; while :; do sleep 0.05; done"))
    window.expect(b"ready")
    for name in names:
        window.process.send_signal(signal.Signals[f"SIG{name}"])
        window.expect(f"got {name}".encode())
    window.process.terminate()
    assert window.status() == 128 + signal.SIGTERM
    assert window.modes() == window.first_modes


@pytest.mark.parametrize(
    "program", ["cat", "sh -c 'stty raw; while :; do head -c1 >/dev/null; kill -TSTP 0; echo back; done'"]
)
def test_ctrl_z_returns_to_the_shell_and_fg_resumes(account, program):
    """The kernel stops `cat`. The other stops itself, as full-screen programs do."""
    window = account.window(*BASH)
    window.type(f'stty -g; {DESKHAND} run job -- sh -c \'echo re""ady; exec "$@"\' - {program}\r')
    modes = window.expect(rb"(\w+:\S+)\r\nready")[1]
    for _ in range(2):
        eventually(lambda: any(process.name() in ("cat", "head") for process in window.descendants()))
        window.type("\x1a")
        window.expect(b"(?s)Stopped.*" + PROMPT)
        window.type("stty -g\r")
        window.expect(modes)
        window.type("fg\r")
        eventually(window.is_raw)
        eventually(lambda: all(process.status() != psutil.STATUS_STOPPED for process in window.descendants()))
    if program == "cat":
        window.type("back\r")
    window.expect(b"(?s)back.*back")


def test_a_size_change_while_suspended_arrives_on_resume(account):
    window = account.window(*BASH)
    window.type(f"{DESKHAND} run -- sh -c 'kill -STOP $$; stty size'\r")
    window.expect(b"Stopped")
    assert window.modes()[1] & termios.OPOST
    window.resize(44, 155, 0, 0)
    window.type("fg\r")
    window.expect(b"44 155")


def test_ctrl_z_is_harmless_where_no_shell_could_resume(account):
    window = account.run(*shell("echo ready; exec cat"))
    window.expect(b"ready")
    window.type("\x1a")
    window.expect(rb"\^Z")
    assert account.deskhand("send", "sh-1", "still here").returncode == 0
    window.expect(b"still here\r\nstill here")


@pytest.mark.parametrize("way", ["&", "bg"])
def test_a_background_job_takes_messages_and_leaves_the_keys_to_the_shell(account, way):
    window = account.window(*BASH)
    window.type(f"{DESKHAND} run job -- sed s/^/heard:/ {'&' if way == '&' else ''}\r")
    eventually(lambda: "job" in account.terminals())
    if way == "bg":
        eventually(window.is_raw)
        window.type("\x1a")
        window.expect(b"Stopped")
        window.type("bg\r")
    assert account.deskhand("send", "job", "one").returncode == 0
    window.expect(b"heard:one")
    window.type("echo $((6 * 7)); fg\r")
    window.expect(b"42")
    eventually(window.is_raw)
    window.type("two\r")
    window.expect(b"heard:two")


@pytest.mark.parametrize(
    ("end", "setup"),
    [
        pytest.param(Window.close, "", id="closed"),
        pytest.param(Window.close, "trap '' HUP;", id="closed-and-deaf", marks=pytest.mark.full),
        pytest.param(lambda window: window.process.kill(), "", id="wrapper-killed"),
    ],
)
def test_the_command_ends_with_its_terminal(account, end, setup):
    window = account.run(*shell(f"{setup} sleep 60 & echo ready; wait"))
    window.expect(b"ready")
    started = window.descendants()
    assert len(started) == 3
    end(window)
    eventually(lambda: all(map(has_ended, started)))
    window.status()
    assert account.terminals() == {}


def test_the_terminal_is_restored_even_when_the_wrapper_is_killed(account):
    window = account.window("sh", "-c", f"{DESKHAND} run -- sh -c 'echo ready; exec cat'; exec sleep 60")
    window.expect(b"ready")
    assert window.is_raw()
    window.descendants()[0].kill()
    eventually(lambda: window.modes() == window.first_modes)


def test_a_deleted_working_folder_is_no_obstacle(account):
    window = account.window("sh", "-c", f"rmdir $PWD; {DESKHAND} run -- {DESKHAND} list")
    window.expect(rb"deskhand-1 .*\(deleted\)")


def test_a_process_left_behind_does_not_hold_the_wrapper(account):
    window = account.run(*shell("trap '' HUP; timeout 60 yes & sleep 0.1; exit 3"))
    assert window.status() == 3


def test_keys_typed_before_the_start_are_kept(account):
    window = account.run(*shell('read line; echo "got $line"'))
    window.type("early\r")
    window.expect(b"got early")


def test_pipes_work_in_place_of_a_terminal(account):
    done = account.deskhand("run", *shell("stty -echo; test -t 0 && tr a-z A-Z; cat; exit 5"), stdin=b"one\ntwo")
    assert (done.returncode, done.stdout.endswith("ONE\nTWO")) == (5, True)
    assert account.deskhand("run", "--", *BASH, stdin=b"(exit 6)\n").returncode == 6


def test_a_reader_that_leaves_ends_the_command(account):
    with account.start("run", "--", "yes") as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.wait(30) == 128 + signal.SIGHUP


def test_sigterm_ends_the_wrapper_while_its_reader_is_stalled(account):
    with account.start("run", "--", "yes") as process:
        process.stdout.read(10)
        command = psutil.Process(process.pid).children(recursive=True)[-1]
        eventually(lambda: command.status() == psutil.STATUS_SLEEPING)
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM


def test_closed_standard_input_counts_as_an_empty_one(account):
    script = f"{DESKHAND} run -- sh -c 'cat; echo finished' <&-"
    done = subprocess.run(script, shell=True, env=account.environment, capture_output=True, timeout=30)
    assert (done.returncode, done.stdout) == (0, b"finished\n")


@pytest.mark.parametrize(("program", "status"), [("no-such-program", 127), (os.devnull, 126)])
def test_a_command_that_cannot_start_is_named(account, program, status):
    window = account.run("--", program)
    window.expect(f'"{program}" could not be started'.encode())
    assert window.status() == status
    assert window.modes() == window.first_modes
    assert list(account.sockets.iterdir()) == []


def test_arguments_after_the_dashes_are_the_commands_own(account):
    own = ["--help", "--", "--json", "--desktop", "x", "--no-skill", "$(id) *", ""]
    assert account.deskhand("run", "--", "printf", "[%s]", *own).stdout == "".join(f"[{word}]" for word in own)
