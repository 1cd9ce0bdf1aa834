"""Opening a self-contained page on a phone, and what must hold for any report there."""

from contextlib import contextmanager

from tests.app.browser import open_browser

WIDTH = 390

# Scroll each table to its end, and return the text of the cells that then cannot be read.
HIDDEN_CELLS = """tables => tables.flatMap(table => {
    table.scrollLeft = table.scrollWidth;
    const frame = table.getBoundingClientRect();
    return [...table.querySelectorAll("tbody tr")].flatMap(row => {
        const name = row.firstElementChild.getBoundingClientRect();
        const last = row.lastElementChild.getBoundingClientRect();
        const fits = name.left >= frame.left - 1 && name.right <= last.left + 1
            && last.right <= frame.right + 1;
        return fits ? [] : [row.innerText];
    });
})"""
FONT_PIXELS = """texts => texts.map(text => {
    const {a, b} = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
})"""


@contextmanager
def page_on_a_phone(html):
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 700}, has_touch=True)
        page.set_content(html)
        yield page


def check_phone_layout(page):
    """The page fits, a row's name and its last cell show together, and plots can be read."""
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
    assert page.eval_on_selector_all(".scroll", HIDDEN_CELLS) == []
    assert all(size >= 11 for size in page.eval_on_selector_all("svg text", FONT_PIXELS))
