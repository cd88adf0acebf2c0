"""The `saomlab` command."""

import argparse
import errno
import io
import os
import re
import sys
import webbrowser
from collections.abc import Callable
from ipaddress import IPv4Address
from pathlib import Path
from typing import TYPE_CHECKING, Any

from saomlab import memory

if TYPE_CHECKING:
    from saomlab.course.loader import Course

# A whole 100 MB upload fits in one message, even in base 64.
MAX_MESSAGE_BYTES = 150 * 2**20
_CLASS_OPTIONS = ("code", "address", "host_name", "max_visitors", "max_seconds", "max_memory")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="saomlab", description="Open SAOM Lab: on this computer only, unless --class is given."
    )
    parser.add_argument("--port", type=int, default=5006, help="the port to listen on (default: 5006)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--lessons", type=Path, metavar="FOLDER", help="serve your own lessons as the course")
    _add_class_options(parser)
    checking = parser.add_subparsers(dest="command").add_parser(
        "check-lessons",
        help="prove a folder of lessons right; this runs the Python in them",
        description="Build every lesson, run its Python snippets, and prove its answers and goals. "
        "The snippets can do whatever a program can, so check only lessons that you trust.",
    )
    checking.add_argument("path", type=Path, nargs="?", help="a folder or one file; default: the course")
    options = parser.parse_args(arguments)
    if arguments is None and options.classroom:
        memory.restart_on_one_heap()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, output to a file or pipe has no Greek letters, which a lesson's faults may quote.
        sys.stdout.reconfigure(errors="backslashreplace")
    if options.command == "check-lessons":
        path = options.path or options.lessons
        only = path if path and path.is_file() else None
        parser.exit(_check_lessons(_load(only.parent if only else path, parser), only))
    if options.lessons:
        from saomlab.course.loader import FOLDER_VARIABLE

        for fault in _load(options.lessons, parser).faults:
            print(fault)
        os.environ[FOLDER_VARIABLE] = str(options.lessons.resolve())
    if not 1 <= options.port <= 65535:
        parser.error(f"--port must be between 1 and 65535, not {options.port}")

    given = [name for name in _CLASS_OPTIONS if getattr(options, name) is not None]
    if given and not options.classroom:
        parser.error(f"--{given[0].replace('_', '-')} goes with --class")
    try:
        if options.classroom:
            _serve_class(options, parser)
        else:
            from saomlab.startup import open_session

            _server(open_session, "127.0.0.1", [], options.port, show=not options.no_browser, start=True)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            parser.exit(1, f"Port {options.port} is in use. Choose another with --port.\n")
        if error.errno == errno.EADDRNOTAVAIL:
            parser.exit(1, f"{options.address} is not an address of this computer.\n")
        raise


def _add_class_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "serving a class, over plain HTTP on a network that you trust"
    ).add_argument
    add("--class", dest="classroom", action="store_true", help="let others in, with an access code")
    add("--code", help="the access code (default: a random one, which is printed)")
    add("--address", type=IPv4Address, help="listen on this address only (default: all of this computer's)")
    add("--host-name", metavar="NAME", help="a name by which visitors reach this computer")
    add("--max-visitors", type=_count, metavar="N", help="browsers at a time (default: 60)")
    add("--max-seconds", type=_count, metavar="N", help="of computing for one job (default: 300)")
    add("--max-memory", type=_count, metavar="GB", help="for the server (default: 3/4 of this computer's)")


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _server(build: Callable[[], Any], address: str, hosts: list[str], port: int, **more: Any) -> Any:
    import panel as pn

    from saomlab.startup import prepare_server

    prepare_server()
    return pn.serve(
        {"/": build},
        title="SAOM Lab",
        address=address,
        port=port,
        websocket_origin=[f"{host}:{port}" for host in ("127.0.0.1", "localhost", *hosts)],
        websocket_max_message_size=MAX_MESSAGE_BYTES,
        **more,
    )


def _serve_class(options: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    from saomlab.classroom import serving
    from saomlab.classroom.door import Door, new_code
    from saomlab.classroom.room import Limits
    from saomlab.startup import open_session

    code = new_code() if options.code is None else options.code
    try:
        door = Door(code)
    except ValueError as error:
        parser.error(str(error))
    if options.host_name is not None and not re.fullmatch(r"[A-Za-z0-9.-]+", options.host_name):
        parser.error(f"--host-name takes a bare name, such as laptop.local, not {options.host_name!r}")
    chosen = {
        "visitors": options.max_visitors,
        "job_seconds": options.max_seconds,
        "server_bytes": options.max_memory and options.max_memory * 2**30,
    }
    limits = Limits(**{name: value for name, value in chosen.items() if value})
    address = str(options.address or serving.EVERY_ADDRESS)
    hosts = ([options.host_name.lower()] if options.host_name else []) + serving.own_addresses(address)
    server = _server(
        serving.seating(open_session, limits),
        address,
        hosts,
        options.port,
        show=False,
        start=False,
        verbose=False,
        **serving.server_options(door),
    )
    print("Getting ready for the class…", flush=True)
    serving.warm_up()
    urls = [f"http://{host}:{options.port}/" for host in hosts]
    print("\n  Address:      " + "\n            or  ".join(urls) + f"\n  Access code:  {code}\n")
    print("The connection is not encrypted. Press Ctrl-C to end the class.", flush=True)
    server.start()
    if not options.no_browser:
        server.io_loop.add_callback(webbrowser.open, urls[0])
    server.io_loop.start()


def _load(folder: Path | None, parser: argparse.ArgumentParser) -> "Course":
    from saomlab.course.loader import BUILT_IN, load_course

    try:
        return load_course(folder or BUILT_IN)
    except ValueError as error:
        parser.error(str(error))


def _check_lessons(course: "Course", only: Path | None) -> int:
    print(f"Checking the lessons in {only or course.folder}. This runs their Python snippets.", flush=True)
    from saomlab.course.check import check_course

    faults = check_course(course, only=only)
    for fault in faults:
        print(fault)
    print(f"Faults found: {len(faults)}." if faults else "Every lesson passed.")
    return int(bool(faults))


if __name__ == "__main__":
    main()
