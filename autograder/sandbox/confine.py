"""Confine this process, on Linux and without root.

Landlock decides which files can be opened. It leaves much else open (changing a file's mode,
UDP, signals on older kernels), so seccomp then allows only the system calls that computing needs.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import tempfile
import termios
from collections.abc import Callable
from pathlib import Path

import pyseccomp as seccomp
from py_landlock import AccessFs, Landlock

from autograder.sandbox.limits import Policy, installation, kit_data, readable_paths

_ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    getdents64 readlink readlinkat getcwd chdir fchdir umask fsync fdatasync ftruncate
    rmdir rename renameat renameat2
    brk mmap mprotect mremap munmap madvise msync mbind get_mempolicy
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    poll ppoll select pselect6 nanosleep clock_nanosleep pause
    time times gettimeofday clock_gettime clock_getres getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getuid geteuid getgid getegid exit exit_group
"""
_CLONE_THREAD = 0x10000
_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER = 38, 22, 2  # from linux/prctl.h and linux/seccomp.h


class Filter(seccomp.SyscallFilter):
    """Refuses every system call but those that computing needs and those that are added."""

    def __init__(self) -> None:
        super().__init__(seccomp.ERRNO(errno.EPERM))
        for name in _ALLOWED.split():
            self.add(name)
        for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
            self.add("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, f"F_{command}")))
        for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.TCGETS):
            self.add("ioctl", seccomp.Arg(1, seccomp.EQ, request))
        # A filter can't read clone3's flags, so send libc back to clone.
        self.add("clone3", action=seccomp.ERRNO(errno.ENOSYS))

    def add(self, name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW) -> None:
        with contextlib.suppress(OSError):  # a call that this libseccomp doesn't know stays denied
            self.add_rule(action, name, *conditions)


def reading_rules(
    roots: list[Path], policy: Policy, access: AccessFs = AccessFs.READ_FILE
) -> Landlock:
    """Rules that open these trees, less what is hidden, and the policy's data folders."""
    # Seccomp covers signals and sockets, and RHEL 9 rejects the scoping that it claims to have.
    rules = Landlock(strict=False).allow_all_scope()
    rules.add_path_rule(*readable_paths(roots, policy.hidden), access=access)
    rules.add_path_rule(*filter(Path.is_dir, roots), access=AccessFs.READ_DIR)
    rules.add_path_rule(*policy.data, access=access | AccessFs.READ_DIR)
    return rules.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)


def restrict_files(scratch: Path, policy: Policy) -> None:
    """From now on, read only the installation and the data, and write only the scratch folder."""
    rules = reading_rules(installation(), policy).allow_read_write(scratch)
    rules.add_path_rule(kit_data(scratch), access=AccessFs.READ_FILE | AccessFs.READ_DIR).apply()


def system_call_filter() -> Callable[[], None]:
    """A function that loads the filter. Building it once saves each child the time."""
    rules = Filter()
    add = rules.add
    for name in ("mkdir", "mkdirat", "unlink", "unlinkat"):
        add(name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        add(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    add("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # read limits, never set them
    # Threads but no processes.
    add("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    return _loader(rules)


def _loader(rules: Filter) -> Callable[[], None]:
    """As `rules.load`, which would compile them again in each child."""
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()
    program, prctl = _Program(len(code) // 8, code), ctypes.CDLL(None, use_errno=True).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]

    def load() -> None:
        address = ctypes.addressof(program)
        if prctl(_NO_NEW_PRIVS, 1, 0, 0, 0) or prctl(_SET_SECCOMP, _FILTER, address, 0, 0):
            raise OSError(ctypes.get_errno(), "the system call filter was refused")

    return load


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("code", ctypes.c_char_p))
