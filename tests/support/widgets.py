"""A ticket form made of real widget libraries, and an agent's way through it."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from support.agent import RefusedError

ROOT = Path(__file__).parents[2]
INSTALLED = ROOT / ".tools/widgets"
_PAGE = (
    "<!doctype html><title>Ticket</title><link rel=stylesheet href=app.css><main></main><script src=app.js></script>"
)


def serve(server):
    """Bundles the app, and gives its address."""
    command = [INSTALLED / "node_modules/.bin/esbuild", ROOT / "tests/apps/widgets/app.jsx", "--bundle", "--minify"]
    command += ["--jsx=automatic", "--keep-names", "--log-level=error", f"--outdir={INSTALLED / 'bundle'}"]
    subprocess.run(command, check=True, env={**os.environ, "NODE_PATH": str(INSTALLED / "node_modules")})
    server.pages["/ticket"] = _PAGE
    server.pages.update({f"/{name}": (INSTALLED / "bundle" / name).read_text() for name in ("app.js", "app.css")})
    return f"{server.url}/ticket"


def work_through(call, server, folder):
    """`call` takes a tool and its arguments to the browser's window."""
    call("browser", action="navigate", url=serve(server))
    assert call("set_value", selector='combobox "Owner"', value="Grace").effect == "confirmed"
    call("click", selector='textbox "Due"')
    call("click", selector='"Next Month"')
    call("click", selector='"February 14th"')
    assert call("set_value", selector='"Body"', value="Fix the door").effect == "confirmed"
    assert call("select_text", selector='"Body"', text="door").effect == "confirmed"
    call("click", selector='button "bold"')
    assert "only the part near its view" in _refusal(call, "click", selector='"Customer 2500" exact')
    call("scroll", selector='"Customer 1" exact', position=0.5)
    call("click", selector='"Customer 2500"')
    call("drag", from_selector='"Ship"', to_selector='"Plan"')
    (file := folder / "photo.txt").write_text("a door")
    assert call("set_value", selector='"Attachment"', value=str(file)).effect == "confirmed"
    # The page reads the file by itself, which no request shows.
    call("wait_for", selector='"Attached"')
    assert '"Saved"' in call("click", selector='button "Save"').text
    body = [{"insert": "Fix the "}, {"insert": "door", "attributes": {"bold": True}}, {"insert": "\n"}]
    server.expect(owner="Grace", due="Fri Feb 14 2031", body=body, customer=2500, file="a door")
    server.expect(steps=["Ship", "Plan", "Build"])
    exported = re.search(r'downloaded (".*")', call("click", selector='"Export"').text)[1]
    assert Path(json.loads(exported)).read_text() == "a,b\n1,2\n"
    assert re.search("console error: .*TypeError.*reading 'name'", call("click", selector='"Assign"').text)
    assert re.search("failed request: 500 GET .*no such table: orders", call("click", selector='"Archive"').text)


def _refusal(call, tool, **arguments):
    with pytest.raises(RefusedError) as refused:
        call(tool, **arguments)
    return refused.value.text
