"""`rollcall demo` and `rollcall reset-admin`."""

import logging
import secrets
import signal
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from rollcall.cli.serve import Port, app_of_process, listen, require_free, tune_process

_LOOPBACK = "127.0.0.1"  # The demo's sign-in page lets anybody in.


def demo(port: Port = 8001) -> None:
    """Serve a made-up school from a temporary folder. Your own school is not touched."""
    tune_process()
    from rollcall.app import get_ready
    from rollcall.cli.school import open_school
    from rollcall.settings import Settings
    from rollcall.web.sample import school
    from rollcall.web.site import Demo

    require_free(_LOOPBACK, port)
    logging.getLogger("rollcall.request").setLevel(logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the folder is removed.
    with tempfile.TemporaryDirectory(prefix="rollcall-demo-") as folder:
        apart = {"data_dir": Path(folder), "database_url": None, "admin_key": None}
        desk = open_school(Settings.from_environment().model_copy(update=apart))
        get_ready(desk)
        school.fill(desk, accounts := Demo(secrets.token_urlsafe()))
        typer.echo(f"The sample school is at http://{_LOOPBACK}:{port} until you press Ctrl+C.")
        listen(lambda: app_of_process(desk, accounts), _LOOPBACK, port)


def reset_admin(
    username: Annotated[str | None, typer.Argument(help="If there are several.")] = None,
    url: Annotated[str, typer.Option(help="The console's address.")] = "http://127.0.0.1:8000",
) -> None:
    """Print a one-time link by which an administrator chooses a new password."""
    from rollcall.access.accounts import reset_administrator
    from rollcall.cli.school import open_school
    from rollcall.web.site import link

    with open_school().writing() as ctx:
        new = reset_administrator(ctx, username)
    typer.echo(f"Open this within a day to choose a password for {new.username}:")
    typer.echo(url.rstrip("/") + link("join", new.token))
