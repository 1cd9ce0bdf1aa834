"""The real server and a real browser."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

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
def open_page(address, width=1100, height=800):
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("google-chrome")
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)
        page = browser.new_page(viewport={"width": width, "height": height})
        page.set_default_timeout(60_000)
        page.goto(address)
        page.wait_for_selector("#felt[data-version]")
        yield page
        browser.close()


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
