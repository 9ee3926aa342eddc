"""Deskhand's own browser, covered, with the witness typing. The server's log is the proof."""

import json
import os
import re
import shlex
import shutil
import ssl
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

import av
import psutil
import pytest

from deskhand.engine.session import screenshots
from support import web, widgets
from support.agent import RefusedError
from support.browsers import CHROMIUM_FLAGS, browser_command
from support.desk import covered_share
from support.processes import children_with
from support.waiting import until


@pytest.fixture(scope="module", autouse=True)
def _one_browser(desk):
    yield
    web.end_holders(desk.settings.parent / "run")
    until(lambda: not desk.screen.stack())


@pytest.fixture(autouse=True)
def _clean_desk(desk):
    """The browser stays from test to test, since it takes seconds to start."""
    desk.settings.write_text(web.settings())
    yield
    desk.end_apps()
    desk.reset_trust()
    desk.check_logs()


@pytest.fixture
def server():
    with web.Web() as server:
        yield server


class Page:
    def __init__(self, agent, reply):
        self.opened = reply.text
        self.id = int(re.search(r"window_id=(\d+)", reply.text)[1])
        self.call, self.refusal = partial(agent, window_id=self.id), partial(agent.refusal, window_id=self.id)

    def browser(self, action, **arguments):
        return self.call("browser", action=action, **arguments).text

    def click(self, selector, **arguments):
        return self.call("click", selector=selector, **arguments)

    def set(self, selector, value):
        return self.call("set_value", selector=selector, value=str(value))

    def read(self, **arguments):
        return self.call("get_window_state", screenshot=False, **arguments).text


@pytest.fixture
def page(agent, server, witness):
    witness.take_over()
    witness.start_typing()
    is_running = "Chromium" in agent("list_windows").text
    yield Page(agent, agent("browser", action="navigate" if is_running else "open", url=server.url))
    assert witness.disturbances() == []


def test_each_kind_of_field_is_confirmed_once_the_page_has_it(page, server, tmp_path):
    (receipt := tmp_path / "reçu 1.txt").write_text("paid")
    values = {"Name": "Zoë 🙂", "Mail": "z@example.org", "Count": "7", "Day": "2031-02-03", "Hour": "09:30"}
    values |= {"Volume": "30", "Size": "Large", "Note": "one\n\ttwo"}
    for name, value in {**values, "Paid": "true", "Extras": "Ham\nJam", "Receipt": receipt, "Card number": 42}.items():
        assert page.set(f'"{name}"', value).effect == "confirmed", name
    server.expect(**{name.lower(): value for name, value in values.items()})
    server.expect(paid=True, extras=["Ham", "Jam"], receipt="paid", card="42")
    assert "asked for a file" in page.click('"Add photo"').text
    assert "use set_value" not in page.set('"Add photo"', receipt).text
    server.expect(photo="paid")
    rewritten = page.set('"Upper"', "abc")
    assert rewritten.effect != "confirmed" and '"ABC"' in rewritten.text
    for name, value in (("Day", "2031-02-30"), ("Receipt", "/no/such/file"), ("Receipt", f"{receipt}\n{receipt}")):
        assert page.refusal("set_value", selector=f'"{name}"', value=value).code == "invalid_arguments"
    assert server.log["day"] == "2031-02-03"


def test_the_pointer_reaches_what_a_person_could_and_nothing_else(page, server):
    page.click('"In shadow"')
    assert page.refusal("click", selector='"Covered"').code == "element_disabled"
    page.call("drag", from_selector='"Card"', to_selector='"Bin"')
    page.click('heading "Order"', button="right")
    assert 'option "Large"' in page.click('combobox "Size"').text
    page.click('option "Large"')
    assert page.click('"Far"').effect == "unknown"
    server.expect(shadow=True, dropped="card", size="Large", far=True)
    assert "covered" not in server.log
    assert page.call("scroll", position=0).effect == "confirmed" and "scrolled=0%" in page.read()


def test_links_with_children_and_forms_with_any_field_names_work(page, server):
    names = ("host", "labels", "title", "required", "options", "type", "role", "value", "children", "name", "id")
    fields = "".join(f'<input name="{each}" aria-label="{each}">' for each in names)
    server.pages["/names"] = f"""<!doctype html><form aria-label="Server">{fields}</form>
        <a href="/">Home</a> / <a href="/second"><b style="display: inline-block">Go on</b></a>"""
    rows = page.browser("navigate", url=f"{server.url}/names")
    assert 'form "Server"\n' in rows and 'text "/"' not in rows
    assert page.set('textbox "host"', "db").effect == "confirmed"
    assert 'heading "Terms"' in page.click('"Go on"').text
    assert ' "Second" url=' in page.browser("tabs")


def test_what_lies_under_a_scroll_bar_is_brought_out_and_a_silent_post_is_told(page, server):
    options = "".join(f"<option style='height: 20px; padding: 0'>Row {n} {'wide ' * 30}" for n in range(9))
    server.pages["/list"] = f"""<!doctype html><select multiple style="width: 200px; height: 100px; overflow: scroll"
        onchange="tell({{row: this.selectedIndex}})">{options}</select><h1>Rows</h1>
        <p><button>Idle</button> <button onclick="tell({{sent: 1}})">Send</button>
        <script>tell = (what) => fetch("/log", {{method: "POST", body: JSON.stringify(what)}})</script>"""
    page.browser("navigate", url=f"{server.url}/list")
    assert "the page sent" not in page.click('option "Row 4"').text
    server.expect(row=4)
    sent = page.click('"Send"')
    assert sent.effect == "unknown" and f'the page sent: 200 POST "{server.url}/log"' in sent.text
    assert "the page sent" not in page.click('"Idle"').text
    assert "only the focus moved" in page.click("heading").text
    page.browser("evaluate", script="document.querySelector('select').scrollTo(400, 0)")
    assert re.search(r'option "Row 0[ a-z]*"\n', page.read())


def test_a_point_of_the_picture_is_that_point_of_the_page(page, server):
    server.pages["/dot"] = """<div style="position: fixed; left: 200px; top: 100px; width: 4px; height: 4px;
        background: #f00" onclick="fetch('/log', {method: 'POST', body: '{&quot;hit&quot;: true}'})"></div>"""
    page.browser("navigate", url=f"{server.url}/dot")
    image = page.call("get_window_state").image
    assert covered_share(image) == 0
    left, top, _, _ = image.getchannel("G").point(lambda green: 255 * (green < 90)).getbbox()
    page.call("click", x=left + 2, y=top + 2)
    server.expect(hit=True)
    assert page.refusal("click", x=5, y=5).code == "unsupported"


def test_dialogs_are_rows(page, server):
    assert 'text "Hello"' in page.click('"Alert"').text
    page.click('"OK"')
    page.click('"Confirm"')
    page.click('"Cancel"')
    page.click('"Prompt"')
    page.set('"Answer"', "Ada")
    page.call("press_key", key="Return")
    server.expect(alerted=True, sure=False, who="Ada")


def test_tabs_popups_and_downloads_open_behind_the_person(page, agent):
    assert 'heading "Terms"' in page.click('"New tab"').text
    first, second = re.findall(r"^tab=(\d+)", page.browser("tabs"), re.MULTILINE)
    assert 'heading "Order"' in page.browser("select_tab", tab=int(first))
    page.browser("close_tab", tab=int(second))
    paths = [json.loads(re.search(r'downloaded (".*")', page.click('"Report"').text)[1]) for _ in range(2)]
    assert len(set(paths)) == 2 and [Path(each).read_text() for each in paths] == ["a,b\n1,2\n"] * 2
    page.click('"Popup"')
    listed = until(lambda: re.search(r'"Second[^"]*" window_id=(\d+)', agent("list_windows").text))
    assert 'heading "Terms"' in agent("get_window_state", window_id=int(listed[1])).text
    agent("browser", action="close_tab", window_id=int(listed[1]))
    assert 'heading "Terms"' in page.click('"terms"').text
    assert 'heading "Order"' in page.browser("back") and 'heading "Terms"' in page.browser("forward")


def test_replies_tell_of_errors_and_keep_secrets(page, server, desk):
    assert 'console error: "Uncaught ReferenceError: missing is not defined"' in page.click('"Throw"').text
    failed = page.click('"Fail"').text
    assert f'failed request: 500 GET "{server.url}/fail" body="no such table' in failed and "missing" not in failed
    assert 'button "Fetched"' in page.click('"Fetch"').text
    requests = page.browser("requests")
    assert requests.splitlines()[1].startswith("500 GET")
    script = "console.log(document.cookie); [document.body.outerHTML, btoa(document.all.secret.value), document.cookie]"
    shown = failed + requests + page.browser("evaluate", script=script) + page.browser("console") + page.read()
    assert not any(each in shown for each in (web.COOKIE, "token-123456", "hunter2", "aHVudGVy"))
    for call in ({"selector": '"Secret"'}, {"selector": '"PIN"'}):
        assert page.refusal("type_text", text="x", **call).code == "secure_field"
    assert page.refusal("type_text", selector='"Card number"', text="1\t2").code == "secure_field"
    assert page.refusal("browser", action="evaluate", script="document.all.secret.value = 'x'").code == "secure_field"
    assert page.refusal("click", selector='"Copy"').code == "needs_person"
    assert page.refusal("browser", action="evaluate", script="navigator.clipboard.readText()").code == "needs_person"
    journal = desk.run("log", "--json").stdout
    assert "browser" in journal and not any(each in journal for each in ("no such table", "missing", "outerHTML"))


def test_scripts_and_bodies_need_the_setting_off_loopback(page, server, desk):
    assert 'value: {"a":[1,2]}' in page.browser("evaluate", script="await 0; ({a: new Set([1, 2])})")
    assert page.refusal("browser", action="evaluate", script="frames[0].document.title").code == "script_failed"
    page.browser("evaluate", script=f"fetch('{server.other}/fail').then((response) => response.text()).then(() => 0)")
    until(lambda: '/fail" (its body needs the setting browser_scripts)' in page.browser("requests").splitlines()[1])
    page.browser("navigate", url=f"{server.url}/redirect?{server.other}/")
    assert page.refusal("browser", action="evaluate", script="1").code == "needs_person"
    assert "no such table" not in page.click('"Fail"').text + page.browser("requests").splitlines()[1]
    desk.settings.write_text(web.settings(browser_scripts=True))
    assert "value: 2" in page.browser("evaluate", script="1 + 1")
    assert "no such table" in page.browser("requests").splitlines()[1]


def test_only_the_web_is_opened(page, server, tmp_path):
    (file := tmp_path / "private.txt").write_text("private words")
    for url in (file.as_uri(), str(file), "chrome://settings", "javascript:1", "data:,x", f"view-source:{server.url}"):
        assert page.refusal("browser", action="navigate", url=url).code == "invalid_arguments"
    assert "not opened" in page.click('"Write"').text and 'heading "Order"' in page.read()
    refusal = page.refusal("browser", action="navigate", url=f"{server.url}/redirect?{file.as_uri()}")
    assert refusal.code == "load_failed" and "private words" not in page.read()
    assert "REFUSED" in page.refusal("browser", action="navigate", url=f"127.0.0.1:{web.closed_port()}").text


def test_a_long_page_is_read_near_its_view(page, server):
    server.pages["/long"] = web.paragraphs(25_000)
    rows = page.browser("navigate", url=f"{server.url}/long")
    assert 'button "Top"' in rows and len(rows) < 3_000
    assert rows.count("Paragraph") + int(re.search(r"… (\d+) more", rows)[1]) == 25_000
    page.call("scroll", position=0.5)
    assert "Paragraph 12500 " in page.read()


def test_the_browser_outlives_the_daemon_and_listens_on_no_port(page, server, desk, witness):
    page.set('"Name"', "kept")
    page.click('"Confirm"')
    desk.run("daemon", "stop")
    page.click('"OK"')
    server.expect(sure=True)
    assert 'value="kept"' in page.read()
    (socket_file,) = (desk.settings.parent / "run").glob("browser-*.sock")
    browser = psutil.Process(int(socket_file.stem.partition("-")[2]))
    family = [browser.parent(), browser, *browser.children(recursive=True)]
    assert socket_file.stat().st_mode & 0o077 == 0
    assert not [each for one in family for each in one.net_connections() if each.status == psutil.CONN_LISTEN]


@pytest.mark.full
def test_bad_pages_and_scripts_get_errors_and_the_browser_goes_on(page, server, desk, tmp_path):
    assert "boom" in page.refusal("browser", action="evaluate", script="throw new Error('boom')").text
    for script in ("for (;;);", "new Promise(() => {})"):
        assert page.refusal("browser", action="evaluate", script=script).code == "timeout"
        assert "value: 1" in page.browser("evaluate", script="1")
    assert page.refusal("click", selector='"Hang"').dispatched
    assert 'heading "Order"' in page.browser("reload")
    (socket_file,) = (desk.settings.parent / "run").glob("browser-*.sock")
    for each in children_with("--type=renderer", int(socket_file.stem.partition("-")[2]), recursive=True):
        with suppress(psutil.NoSuchProcess):
            each.kill()
    until(lambda: "crashed" in page.read())
    assert 'heading "Order"' in page.browser("reload")
    key = tmp_path / "key.pem"
    making = f"openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout {key} -out {key}"
    subprocess.run(making.split(), check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(key)
    with web.Web(context) as untrusted:
        assert "ERR_CERT" in page.refusal("browser", action="navigate", url=untrusted.url).text
        assert page.refusal("type_text", text="thisisunsafe").dispatched is False and "ERR_CERT" in page.read()
    assert page.refusal("browser", action="navigate", url=f"{server.url}/held").code == "timeout"
    server.pages["/half"] = '<h1>Half</h1><img src="/held?image">'
    assert re.search(r'document .* busy\n.*heading "Half"', page.browser("navigate", url=f"{server.url}/half"))
    assert "still loading" in page.refusal("click", selector='"Later"').text


@pytest.mark.full
def test_windows_with_one_title_are_told_apart_after_a_restart(page, agent, server, desk):
    twin = Page(agent, agent("browser", action="open", url=server.url))
    twin.set('"Name"', "twin")
    desk.run("daemon", "stop")
    assert 'value="twin"' in twin.read() and 'value="old"' in page.read()
    assert 'document "Order"' in twin.read()
    twin.browser("close_tab")


@pytest.mark.full
def test_a_page_that_asks_before_it_is_left_or_wants_the_screen(page, server, desk):
    server.pages["/draft"] = """<button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>
        <button onclick="print(); document.body.requestFullscreen()">Present</button>
        <p role="slider" aria-label="Zoom" tabindex="0" aria-valuemin="0" aria-valuemax="9" aria-valuenow="3"
        onkeydown="this.ariaValueNow -= event.key === 'ArrowUp' ? -1 : 1">Zoom</p>"""
    page.browser("navigate", url=f"{server.url}/draft")
    assert page.set("slider", 7).effect == "confirmed"
    page.click('"Edit"')
    before = desk.call("list_windows")["windows"]
    page.click('"Present"')
    assert desk.call("list_windows")["windows"] == before
    assert 'button "Leave"' in page.browser("navigate", url=server.url)
    assert 'slider "Zoom" value="7"' in page.click('"Cancel"').text
    assert "still open" in page.browser("close_tab")
    page.click('"Cancel"')
    page.browser("navigate", url=server.url)
    assert 'heading "Order"' in page.click('"Leave"').text


@pytest.mark.full
def test_a_page_is_recorded(page, tmp_path):
    page.call("capture", action="start", recording_path=str(video := tmp_path / "page.mp4"))
    page.set('"Name"', "filmed")
    page.click('"Far"')
    page.call("capture", action="stop")
    with av.open(video) as file:
        first, *_, last = (each.to_image() for each in file.decode(video=0))
    assert covered_share(last) == 0 and screenshots.differs(first, last)


@pytest.mark.full
def test_an_electron_app_gets_the_route_and_keeps_to_its_pages(agent, desk, server, tmp_path):
    """Chromium stands in, under another name and beside its own files, as an Electron app's program lies."""
    for each in Path("/usr/lib/chromium").iterdir():
        (tmp_path / each.name).symlink_to(each)
    shutil.copy("/usr/lib/chromium/chromium", tmp_path / "notes")
    command = shlex.join([str(tmp_path / "notes"), *CHROMIUM_FLAGS, f"--user-data-dir={tmp_path}/profile"])
    (entry := desk.folder / "home/.local/share/applications/notes.desktop").parent.mkdir(parents=True, exist_ok=True)
    entry.write_text(f"[Desktop Entry]\nType=Application\nName=Notes\nExec={command} --app={server.url}\n")
    try:
        app = Page(agent, agent("launch_app", app="Notes"))
        assert "console error" in app.click('"Throw"').text and app.set('"Name"', "Ada").effect == "confirmed"
        server.expect(name="Ada")
        assert app.refusal("browser", action="navigate", url=server.url).code == "unsupported"
        assert app.refusal("browser", action="evaluate", script="1").code == "needs_person"
    finally:
        entry.unlink()
        web.end_holders(desk.settings.parent / "run", "electron")


@pytest.mark.full
def test_opening_is_asked_about_like_any_app(agent, desk, person, server):
    desk.settings.write_text(web.settings(never_allow=["chromium"]))
    assert agent.refusal("browser", action="open").code == "app_not_allowed"
    desk.settings.write_text(web.settings(mode="ask"))
    opening = agent.begin("browser", action="open", url=server.url)
    person.answer("Allow for This Session")
    page = Page(agent, agent.finish(opening))
    assert 'heading "Order"' in page.opened
    page.browser("close_tab")


@pytest.mark.full
def test_allowing_it_does_not_allow_the_persons_own_browser(agent, desk, person, start, server, tmp_path):
    own = start(browser_command("chromium", f"{server.url}/second", tmp_path), ready='heading "Terms"')
    desk.settings.write_text(web.settings(mode="ask"))
    opening = agent.begin("browser", action="open", url=server.url)
    person.answer("Allow for This Session")
    page = Page(agent, agent.finish(opening))
    listed = agent("list_windows").text
    assert "Order" in listed and "Second" not in listed
    reading = agent.begin("get_window_state", window_id=own.window_id)
    person.answer("Deny")
    with pytest.raises(RefusedError, match="approval_denied"):
        agent.finish(reading)
    assert 'heading "Order"' in page.read()
    desk.reset_trust()
    desk.settings.write_text(web.settings(never_allow=["Chromium"]))
    for each in (own.window_id, page.id):
        assert agent.refusal("get_window_state", window_id=each).code == "app_not_allowed"
    desk.settings.write_text(web.settings())
    for tool in ("launch_app", "get_window_state"):
        assert f"window_id={own.window_id}" in agent(tool, app="chromium").text
    page.browser("close_tab")


@pytest.mark.full
def test_a_private_desktop_starts_a_browser_for_root_too_and_says_how(desk):
    desk.run("desktop", "start", "container")
    try:
        for command in (["launch", "chromium", "about:blank"], ["browser", "open"]):
            said = desk.run(*command, "--desktop", "container").stdout
            assert "window_id=" in said and ("--no-sandbox" in said) == (os.geteuid() == 0)
    finally:
        desk.run("desktop", "stop", "container")


@pytest.mark.full
def test_the_persons_own_browser_stays_on_accessibility(agent, start, server, tmp_path):
    own = start(browser_command("chromium", f"{server.url}/second", tmp_path), ready='heading "Terms"')
    refusal = agent.refusal("browser", action="console", window_id=own.window_id)
    assert refusal.code == "unsupported" and "browser with open" in refusal.text


@pytest.mark.full
def test_an_app_of_real_widgets_is_worked_and_debugged(page, server, tmp_path):
    widgets.work_through(page.call, server, tmp_path)


def test_an_id_names_a_control_a_bare_box_and_what_is_in_a_frame(page, server, desk):
    server.pages["/ids"] = """<title>Ids</title><p>Total: <span id="total">12</span> euros</p><div id="empty"></div>
        <form id="form"><button id="go" type="button" onclick="total.textContent = 13">Go</button></form>
        <b id="hidden" hidden>No</b><iframe srcdoc="<input id='inner' value='framed'>"></iframe>"""
    page.browser("navigate", url=f"{server.url}/ids")
    page.click('id="form" > id="go"')

    def found(selector):
        elements = desk.call("find", window_id=page.id, selector=selector)["elements"]
        return [(each["role"], each["name"], each["value"]) for each in elements]

    assert (found("id=total"), found("id=inner")) == ([("text", "13", None)], [("textbox", "", "framed")])
    assert found("id=hidden") == found("id=none") == found("id=form > id=inner") == []
    assert desk.call("expect", window_id=page.id, selector='id=empty ""')["ok"]


def test_test_passwords_opens_only_the_fields_of_this_machines_pages(page, server, desk):
    server.pages["/login"] = """<title>Login</title><input type="password" aria-label="Secret" onchange="
        console.error('sent ' + this.value); fetch('/log', {method: 'POST', body: JSON.stringify({secret: this.value})})
        ; this.value = ''"><button>Next</button>"""
    desk.settings.write_text(web.settings(test_passwords=True, trace_text=True))
    assert page.refusal("set_value", selector='"PIN"', value="1234").code == "secure_field"
    assert page.refusal("type_text", selector='"Card number"', text="1\t1234").code == "secure_field"
    page.browser("navigate", url=f"{server.other}/login")
    assert page.refusal("set_value", selector='"Secret"', value="1234").code == "secure_field"
    server.pages["/around"] = f'<title>Around</title><iframe src="{server.url}/login"></iframe>'
    page.browser("navigate", url=f"{server.other}/around")
    assert page.refusal("set_value", selector='"Secret"', value="1234").code == "secure_field"
    page.browser("navigate", url=f"{server.url}/login")
    said = page.set('"Secret"', "first-sesame").text
    server.expect(secret="first-sesame")
    said += page.call("type_text", selector='"Secret"', text="second-sesame\t").text
    server.expect(secret="second-sesame")
    said += page.browser("console") + page.read() + desk.run("log", "--json").stdout
    assert "sent " in said and "sesame" not in said
