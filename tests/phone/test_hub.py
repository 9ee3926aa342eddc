"""`deskhand hub` and `deskhand phone`, from the command line."""

import json
import stat
import subprocess

import psutil
import pytest
from nats.aio.client import Client

from deskhand.model.errors import DeskhandError
from deskhand.phone import addresses, pairing
from deskhand.phone.hub import records
from deskhand.phone.pins import Pins
from support.agent import DESKHAND
from support.hub import Hub, Machine, question
from support.phones import Key
from support.processes import has_ended
from support.waiting import until

PASSWORD = "0123456789abcdef" * 2


def reaches(loop, account):
    try:
        loop.call(pairing.check_hub, account)
    except DeskhandError as error:
        return error.code
    return "yes"


def test_it_listens_on_loopback_only_and_keeps_its_passwords_private(hub):
    processes = [psutil.Process(hub.process.pid), *psutil.Process(hub.process.pid).children()]
    assert [each.name() for each in processes] == ["deskhand", "nats-server"]
    listening = [each.laddr.ip for one in processes for each in one.net_connections() if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"] * 3
    assert {stat.S_IMODE(hub.file(name).stat().st_mode) for name in ("hub.json", "nats.conf", "push.json")} == {0o600}


def test_a_machine_is_let_in_and_shut_out_while_the_hub_runs(loop, hub):
    account = addresses.read_invitation(hub.invite("Build-Box"))
    assert hub.invite("build-box") == account.invitation() and "build-box\n" in hub.run("list").stdout
    until(lambda: reaches(loop, account) == "yes")
    assert reaches(loop, addresses.Account(account.hub, account.machine, PASSWORD)) == "permission_required"
    assert hub.run("remove", "build-box").returncode == 0
    until(lambda: reaches(loop, account) == "permission_required")


@pytest.mark.parametrize(("refusals", "result"), [(1, "yes"), (2, "permission_required")])
def test_only_a_second_refusal_is_believed(loop, machine, monkeypatch, refusals, result):
    """A wrong password gets the refusal that a login gets while the server reloads."""
    connect, passwords = Client.connect, [machine.account.password, *[PASSWORD] * refusals]

    async def log_in(client, address, **options):
        await connect(client, address, **options | {"password": passwords.pop()})

    monkeypatch.setattr(Client, "connect", log_in)
    assert reaches(loop, machine.account) == result


def test_listing_fails_once_the_hub_has_removed_the_machine_and_still_names_the_phones(loop, hub, machine, key):
    hub.run("remove", machine.name)
    until(lambda: reaches(loop, machine.account) == "permission_required", 60)
    plain, as_json = machine.run("list"), machine.run("list", "--json")
    assert (plain.returncode, as_json.returncode) == (1, 1)
    assert key.pinned().fingerprint in plain.stdout and "permission_required" in plain.stderr
    said = json.loads(as_json.stdout)
    assert (said["ok"], said["error"]["code"], said["hub"]["reachable"]) == (False, "permission_required", False)
    assert [each["fingerprint"] for each in said["phones"]] == [key.pinned().fingerprint]


def test_with_the_hub_down_the_phone_gives_no_answer(loop, tmp_path, key):
    hub = Hub(tmp_path)
    machine = Machine(hub.accounts(["box"])[0], tmp_path)
    machine.pins.add(machine.account, key.pinned())
    server = psutil.Process(hub.process.pid).children()[0]
    hub.stop()
    assert not server.is_running()
    assert reaches(loop, machine.account) == "connection_lost"
    assert loop.call(machine.ask, question()) is None
    plain, as_json = machine.run("list"), machine.run("list", "--json")
    assert (plain.returncode, as_json.returncode) == (0, 0) and "cannot be reached" in plain.stdout
    assert json.loads(as_json.stdout)["ok"] and not json.loads(as_json.stdout)["hub"]["reachable"]
    unpaired = machine.run("unpair", "--all")
    assert unpaired.returncode == 0 and "The hub was not told" in unpaired.stdout and machine.pins.load() is None


def test_a_second_hub_is_refused_and_one_that_was_killed_leaves_no_server_for_long(hub, tmp_path):
    assert "running already" in hub.run().stderr
    taken = subprocess.run(
        [DESKHAND, "hub", "--listen", str(hub.port), "--push-service", "none"],
        env={"DESKHAND_HOME": tmp_path},
        capture_output=True,
        text=True,
    )
    assert taken.returncode == 1 and "--listen" in taken.stderr
    server = psutil.Process(hub.process.pid).children()[0]
    hub.process.kill()
    hub.stop()
    hub.start()
    until(lambda: has_ended(server))


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Hub.Example.com:443/ ", "https://hub.example.com"),
        ("hub.example.com:8443", "https://hub.example.com:8443"),
        ("localhost:8722", "http://localhost:8722"),
    ],
)
def test_a_hubs_address_is_kept_as_a_browser_writes_it(typed, origin):
    assert addresses.hub_origin(typed) == origin


@pytest.mark.parametrize(
    "typed", ["", "http://hub.example.com", "https://192.0.2.1", "https://a.example/hub", "a.example:0", "a.example; x"]
)
def test_an_address_at_which_passkeys_cannot_work_is_refused(typed):
    with pytest.raises(DeskhandError, match="passkeys need"):
        addresses.hub_origin(typed)


@pytest.mark.parametrize("name", ["", "*", ">", "a.b", "a b", 'a"', "ü", "x" * 64])
def test_a_name_that_would_change_a_subjects_meaning_is_refused(name):
    with pytest.raises(DeskhandError, match="cannot be a machine's name"):
        addresses.machine_name(name)


def test_an_invitation_survives_pasting_and_a_broken_one_is_not_echoed():
    account = addresses.read_invitation(f" “https://box:{PASSWORD}@hub.\r\nexample.com”\n")
    assert account == addresses.Account("https://hub.example.com", "box", PASSWORD)
    with pytest.raises(DeskhandError) as raised:
        addresses.read_invitation(f"https://box:{PASSWORD}")
    assert PASSWORD not in str(raised.value)


def test_phones_are_listed_and_unpaired_with_no_person_needed(machine, tmp_path):
    def phone(*words):
        return subprocess.run(
            [DESKHAND, "phone", *words], env={"DESKHAND_HOME": tmp_path}, capture_output=True, text=True
        )

    assert "No phone is paired" in phone("list").stdout
    pins, phones = Pins(file := tmp_path / "data/phones.json"), [Key().pinned(), Key().pinned()]
    for each in phones:
        pins.add(machine.account, each)
    assert json.loads(phone("list", "--json").stdout)["hub"]["reachable"]
    assert "2 paired phones" in phone("unpair").stderr
    with pytest.raises(DeskhandError, match="work only there"):
        pins.add(addresses.Account("https://other.example", "box", PASSWORD), Key().pinned())
    assert phone("unpair", phones[0].fingerprint[:8]).returncode == 0 and pins.load().phones == (phones[1],)
    file.write_text(file.read_text().replace('"format": 1', '"format": 2'))
    assert "newer Deskhand" in phone("list").stderr
    file.write_text("{")
    assert "unpair --all" in phone("list").stderr
    assert phone("unpair", "--all").returncode == 0 and pins.load() is None


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"machines"', '"machine"', "unknown field `machine`"),
        ('"format": 1', '"format": "1"', "is damaged"),
        ('"format": 1', '"format": 2, "more": 0', "newer Deskhand"),
    ],
)
def test_a_mistake_in_the_hubs_file_is_named_and_the_file_is_kept(tmp_path, monkeypatch, old, new, words):
    monkeypatch.setenv("DESKHAND_HOME", str(tmp_path))
    with records.editing() as hub:
        hub.machines["box"] = PASSWORD
    file = records.folder() / "hub.json"
    file.write_text(edited := file.read_text().replace(old, new))
    with pytest.raises(DeskhandError, match=words), records.editing():
        pass
    assert file.read_text() == edited
