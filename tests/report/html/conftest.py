import os

import pytest
from support import need

# TEST_BROWSER=firefox runs these tests in Debian's firefox-esr. Playwright 1.60 can drive it, and 1.66 cannot.
IN_FIREFOX = os.environ.get("TEST_BROWSER") == "firefox"
# Firefox gives a test no clipboard, so the page's copies are kept here.
FAKE_CLIPBOARD = """let copied;
Object.defineProperty(navigator, "clipboard", {
  value: { writeText: async (text) => { copied = text; }, readText: async () => copied } });"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        if IN_FIREFOX:
            dark = {"ui.systemUsesDarkTheme": 1}
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=need("firefox-esr"), firefox_user_prefs=dark
            )
        else:
            quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
            yield playwright.chromium.launch(executable_path=need("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    """Any script error, dialog, refused resource or request for another file fails the test."""
    context = browser.new_context(permissions=[] if IN_FIREFOX else ["clipboard-read", "clipboard-write"])
    if IN_FIREFOX:
        context.add_init_script(FAKE_CLIPBOARD)
    context.set_default_timeout(20_000)
    page, trouble = context.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog.message))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.endswith("/page.html") or trouble.append(request.url))
    yield page
    context.close()
    assert trouble == []
