"""Helpers that start the table's server and drive its page in a real browser."""

import re
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import uvicorn
from playwright.sync_api import sync_playwright

from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.server import create_app
from tests.helpers import EUCHRE

NO_NETWORK_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# This selects the buttons that appear when the table is waiting for the player.
SOUTHS_MOVE = "[data-action]:enabled, #next, #again"


@contextmanager
def running_table(*arguments):
    """Run `euchre play` in a process of its own, and yield its address."""
    command = [*EUCHRE, "play", "--port=0", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield _read_address(server.stderr)
        finally:
            server.terminate()


def _read_address(lines):
    for line in lines:
        match = re.search(r"http\S+", line)
        if match:
            return match[0]
    raise AssertionError("the server ended without printing its address")


@contextmanager
def serving(port=0, **setup):
    """Run the server in a thread, which starts sooner. Yield its address and its game."""
    with (
        socket.create_server(("127.0.0.1", port)) as listener,
        closing(GameInProgress(Setup(**setup))) as game,
    ):
        server = uvicorn.Server(uvicorn.Config(create_app(game), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address, game
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def open_browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=NO_NETWORK_FLAGS)
        yield browser
        browser.close()


def new_tab(context, address, width=1100, height=800):
    page = context.new_page()
    page.set_viewport_size({"width": width, "height": height})
    page.set_default_timeout(60_000)
    page.goto(address)
    page.wait_for_selector("#felt[data-version]")
    return page


@contextmanager
def open_page(address, width=1100, height=800):
    with open_browser() as browser:
        yield new_tab(browser.new_context(), address, width, height)


def set_instant_pace(page):
    page.click("summary")
    page.select_option("#pace", "0")
    page.click("summary")


def make_move(page, press):
    """Wait for South's turn, call `press`, and wait for South's next turn."""
    page.wait_for_selector(SOUTHS_MOVE)
    version = page.get_attribute("#felt", "data-version")
    press()
    page.wait_for_selector(f'#felt:not([data-version="{version}"])')
    page.wait_for_selector(SOUTHS_MOVE)
