"""The site in a stock Firefox, from file://, driven through Marionette."""

import os
import subprocess
import time

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

EAGLE = "synthetic-eagle-City-v1.1"
PATIENCE_S = 120
PREFERENCES = """
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("app.normandy.enabled", false);
"""


@pytest.fixture(scope="module")
def firefox(installed, tmp_path_factory):
    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text(PREFERENCES)
    command = [installed("firefox-esr"), "--headless", "--marionette", "--offline", "--no-remote"]
    environment = {**os.environ, "HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--profile", profile], env=environment, **quiet) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_S
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            browser = Marionette("127.0.0.1", int(port.read_text()))
            browser.start_session()
            yield browser
            browser.delete_session()
        finally:
            process.terminate()


def find(browser, selector, text=""):
    """Wait for a visible element that has this text."""

    def matching(_):
        found = browser.find_elements(By.CSS_SELECTOR, selector)
        return next((each for each in found if each.is_displayed() and text in each.text), None)

    passing = (NoSuchElementException, StaleElementException)
    return Wait(browser, PATIENCE_S, ignored_exceptions=passing).until(matching, message=selector)


def fits(browser):
    script = "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"
    return browser.execute_script(script)


@pytest.mark.parametrize("width", [1280, 390])
def test_from_a_rate_to_its_flights_and_back(firefox, site, width, tmp_path):
    # Firefox has no window under 500 px wide, so a frame stands in for the screen.
    screen = tmp_path / "screen.html"
    screen.write_text(f'<iframe src="{site}" width="{width}" height="700"></iframe>')
    firefox.set_window_rect(width=1400, height=900)
    firefox.navigate(screen.as_uri())
    firefox.switch_to_frame(0)
    find(firefox, ".bar-row circle")
    bar = find(firefox, "#class .squares a")
    assert firefox.execute_script("return innerWidth") == width
    assert fits(firefox)
    successes, _, n, _ = bar.get_attribute("data-tip").rpartition(", ")[2].split()
    firefox.execute_script("arguments[0].scrollIntoView({block: 'center'})", [bar])
    top = firefox.execute_script("return scrollY")
    bar.click()
    find(firefox, ".tally span", f"{n} episode{'s' * (n != '1')}, {successes} successful")
    firefox.execute_script("history.back()")
    find(firefox, "#class .squares a")
    assert firefox.execute_script("return scrollY") == top

    find(firefox, ".tabs a", "Models").click()
    find(firefox, "#browser h2", "Where it fails")
    assert fits(firefox)
    find(firefox, ".tabs a", "Episodes").click()
    find(firefox, "select[name=model]").send_keys("synthetic-sparrow")
    find(firefox, "td[data-column=model]", "synthetic-sparrow")
    find(firefox, "[name=says]").send_keys("FOUND")
    find(firefox, ".passage mark")
    assert fits(firefox)

    pair = f"episode?id={EAGLE}/0&with=synthetic-heron-City-v1.1/0"
    firefox.execute_script("location.hash = arguments[0]", [pair])
    find(firefox, ".pair .frame img")
    find(firefox, ".steps button").send_keys(Keys.ARROW_RIGHT)
    find(firefox, ".position b", "Glimpse 1")
    left, right = (each.rect for each in firefox.find_elements(By.CSS_SELECTOR, ".dialogue"))
    assert left["y"] == right["y"] and left["x"] < right["x"] and fits(firefox)
    picture = find(firefox, ".map").rect
    assert picture["height"] == pytest.approx(picture["width"], abs=1)
