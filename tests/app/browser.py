"""The real server and a real browser."""

import os
import re
import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager

import uvicorn
from playwright.sync_api import sync_playwright

from euchre_app.web.game import GameInProgress, Setup
from euchre_app.web.server import create_app
from tests.helpers import EUCHRE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
SOUTHS_MOVE = "[data-action]:enabled, #next, #again"


@contextmanager
def running_table(*arguments):
    command = [*EUCHRE, "play", "--port=0", "--no-browser", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ) as server:
        try:
            yield next(found[0] for line in server.stderr if (found := re.search(r"http\S+", line)))
        finally:
            server.terminate()


@contextmanager
def serving(port=0, **setup):
    """The same server in this process, which saves the seconds that a start takes."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        sitting = GameInProgress(Setup(**setup))
        server = uvicorn.Server(uvicorn.Config(create_app(sitting), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        thread.start()
        try:
            yield address, sitting
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def open_browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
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
    """Waits for South's turn, calls `press`, and waits until the table has changed."""
    page.wait_for_selector(SOUTHS_MOVE)
    version = page.get_attribute("#felt", "data-version")
    press()
    page.wait_for_selector(f'#felt:not([data-version="{version}"])')
    page.wait_for_selector(SOUTHS_MOVE)
