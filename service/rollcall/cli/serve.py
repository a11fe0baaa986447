"""`rollcall serve` and `rollcall key`."""

import ctypes
import gc
import os
import platform
import socket
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from rollcall import logs
from rollcall.errors import SetupError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from rollcall.access.context import Desk
    from rollcall.web.site import Demo

Port = Annotated[int, typer.Option(min=1, max=65535)]
_DRAIN_S = 20
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[
        int, typer.Option(min=1, max=64, help="Processes; they share the cores.")
    ] = 1,
) -> None:
    """Serve the API and the console."""
    logs.configure(structured=True)
    gc.disable()  # Starting makes many objects and little garbage. It is on again by the end.
    with (
        tempfile.TemporaryDirectory(prefix="rollcall-")
        if workers > 1
        else nullcontext("") as shared
    ):
        if shared:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        tune_process()
        from rollcall.app import get_ready
        from rollcall.cli.school import open_school
        from rollcall.recognition import liveness_source

        require_free(host, port)
        desk = open_school()
        if desk.settings.spoof_weights:
            liveness_source.load(desk.settings)
        if key := get_ready(desk):
            typer.echo(f"\nAdministrator's key, shown only this once:\n\n    {key}\n")
        desk.database.engine.dispose()
        os.environ["ROLLCALL_CORES"] = str(max(1, desk.settings.cores // workers))
        typer.echo(
            f"Rollcall is starting at http://{host}:{port} (time zone {desk.settings.timezone})"
        )
        listen(f"{__name__}:worker", host, port, workers)


def listen(factory: "str | Callable[[], FastAPI]", host: str, port: int, workers: int = 1) -> None:
    import uvicorn

    uvicorn.run(
        factory,
        factory=True,
        host=host,
        port=port,
        workers=workers,
        log_config=None,
        access_log=False,  # It would hold students' IDs.
        server_header=False,
        timeout_keep_alive=75,  # Longer than a resting camera's pause, and than nginx's.
        timeout_graceful_shutdown=_DRAIN_S,
        timeout_worker_healthcheck=60,
    )


def worker() -> "FastAPI":
    logs.configure(structured=True)
    tune_process()
    from rollcall.cli.school import open_school

    return app_of_process(open_school())


def app_of_process(desk: "Desk", demo: "Demo | None" = None) -> "FastAPI":
    from rollcall.app import create_app
    from rollcall.recognition.recognizer import Recognizer

    app = create_app(desk, Recognizer(desk.settings), demo)
    gc.freeze()  # Otherwise each full collection stalls a frame to walk every imported module.
    gc.enable()
    return app


def key() -> None:
    """Replace the administrator's key, if it is lost."""
    from rollcall.access.keys import ensure_first_key
    from rollcall.cli.school import open_school

    with open_school().writing() as ctx:
        if not (new := ensure_first_key(ctx, replace=True)):
            raise SetupError("key_is_set", "ROLLCALL_ADMIN_KEY sets the key. Change it there.")
    typer.echo(new)


def tune_process() -> None:
    """Call it before NumPy is imported. Rollcall divides work among the cores itself."""
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    if platform.libc_ver()[0] == "glibc":
        # Left alone, it maps and zeroes fresh pages for each frame, which triples decoding time.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)
        mallopt(_M_ARENA_MAX, 1)


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except OSError as error:
        detail = f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port or --host."
        raise SetupError("cannot_listen", detail) from None
