"""The server: whom it answers, what a page cannot make it do, and the command that starts it."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import httpx2
import pytest
from starlette.testclient import TestClient

import ruleshift
from ruleshift.api.playroom import insight, opponents
from ruleshift.cli import run
from ruleshift.web.app import MAX_BODY, build_app

ADDRESS = "http://127.0.0.1:8765"
CHESS = {"rules": {"key": "chess"}, "start": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq"}


@pytest.fixture
def client():
    """It calls the application directly, and opens no socket."""
    return TestClient(build_app(ruleshift.Playroom()), ADDRESS)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": ADDRESS}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "other.invalid:8765"}, 403),
        ({"Host": "other.invalid:8765", "Origin": "http://other.invalid:8765"}, 403),
        ({"Host": "127.0.0.1.other.invalid"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_its_own_host_and_origin_are_answered(client, headers, status):
    assert client.get("/", headers=headers).status_code == status
    assert client.post("/api/contents", json={}, headers=headers).status_code == status


def test_what_another_sites_form_or_link_could_send_is_refused(client):
    plain = {"Content-Type": "text/plain"}
    assert client.post("/api/stop-study", content="{}", headers=plain).status_code == 415
    assert client.get("/api/stop-study").status_code == 405


def test_the_page_may_load_nothing_from_elsewhere(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert {word for part in policy.split(";") for word in part.split()[1:]} == {"'none'", "'self'"}


@pytest.mark.parametrize(
    "path", ["/secret.js", "/app.py", "/..%2fapp.py", "/reports/0", "/reports/..%2fsecret.js"]
)
def test_an_address_is_never_a_path(client, path):
    Path("secret.js").write_text("secret")
    assert client.get(path).status_code == 404


def test_rules_files_are_out_of_reach_unless_the_command_line_names_them(client):
    mancala = Path(ruleshift.__file__).parent / "rules" / "bundled" / "mancala.py"
    Path("mine.py").write_text(mancala.read_text("utf-8") + "open('ran', 'w').close()\n", "utf-8")
    Path("mine.toml").write_text('parent = "mine.py"')
    Path("mine.ini").write_text("[x:chess]")
    for name in ["mine.py", Path("mine.py").absolute().as_posix(), "mine.toml", "mine.ini:x"]:
        for rules in [{"key": name}, {"toml": f'parent = "{name}"'}]:
            assert "not in the list" in client.post("/api/setup", json=rules).json()["error"]
            study = client.post("/api/start-study", json={"rules": rules, "minutes": 1})
            assert "not in the list" in study.json()["error"]
        carried = {"game": {"name": "x", "parent": name, "changes": {}}, "moves": ["zz"]}
        upload = {"rules": {"key": "chess"}, "text": json.dumps(carried)}
        assert "not a bundled game" in client.post("/api/load", json=upload).json()["error"]
    python = {"toml": 'family = "python"\ntext = "print(1)"'}
    assert "only from its own file" in client.post("/api/setup", json=python).json()["error"]
    assert not Path("ran").exists()

    ruleshift.Playroom("mine.py")
    assert Path("ran").exists()


@pytest.mark.parametrize("player", ["uci:./engine", "gtp:./engine", "model:x", "uct,nodes=9"])
def test_a_player_is_a_key_and_never_player_text(client, player):
    answer = client.post("/api/reply", json=CHESS | {"player": player, "level": 1}).json()
    assert "is not one of the players" in answer["error"]


@pytest.mark.parametrize(
    ("question", "form", "reason"),
    [
        ("scene", [], "the request"),
        ("scene", CHESS | {"ply": -1}, "ply"),
        ("scene", CHESS | {"moves": ["e4"] * 10_001}, "at most 10000"),
        ("scene", CHESS | {"start": "\x00"}, "rank"),
        ("analysis", CHESS | {"moves": ["e5"]}, "not a legal move"),
        ("analysis", CHESS | {"moves": ["f3", "e5", "g4", "Qh4"]}, "over"),
        ("reply", CHESS | {"player": "random", "level": 0}, "the levels are"),
        ("reply", CHESS | {"moves": ["f3", "e5", "g4", "Qh4"], "player": "", "level": 1}, "over"),
        ("setup", {"toml": "parent = chess"}, "not valid TOML"),
        ("setup", {"toml": "a." * 24_000 + "a = 1"}, "nest at most"),
        ("setup", {"toml": 'parent = "go"\nwidth = 100000'}, "width"),
        ("start-study", {"rules": {"key": "chess"}, "minutes": 1, "out": "x"}, "out"),
        ("load", {"rules": {"key": "chess"}, "text": " " * MAX_BODY}, "at most"),
    ],
)
def test_a_bad_request_gets_one_sentence(client, question, form, reason):
    assert reason in client.post(f"/api/{question}", json=form).json()["error"]


@pytest.mark.parametrize("question", ["reply", "analysis"])
def test_an_endless_search_blocks_nothing_and_ends_with_its_request(serve, monkeypatch, question):
    begun, ended = threading.Event(), threading.Event()
    reply, analyse = ruleshift.Playroom.reply, ruleshift.Playroom.analyse

    def watched(search):
        def method(*arguments):
            begun.set()
            try:
                return search(*arguments)
            finally:
                ended.set()

        return method

    monkeypatch.setattr(ruleshift.Playroom, "reply", watched(reply))
    monkeypatch.setattr(ruleshift.Playroom, "analyse", watched(lambda *a: list(analyse(*a))))
    monkeypatch.setattr(opponents, "LEVELS", (1_000_000_000,))
    monkeypatch.setattr(opponents, "MOST_MS", 3_600_000)
    monkeypatch.setattr(insight, "LIMITS", ruleshift.Limits())
    monkeypatch.setattr(opponents.Opponents, "analyst", lambda self: ("", self.player("model", 1)))
    url = httpx2.URL(serve("chess"))
    body = json.dumps(CHESS | ({"player": "model", "level": 1} if question == "reply" else {}))
    head = f"POST /api/{question} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    with socket.create_connection((url.host, url.port)) as page:
        page.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        assert begun.wait(300)
        scene = httpx2.post(url.join("api/scene"), json=CHESS, timeout=300, trust_env=False)
        assert len(scene.json()["legal"]) == 20
        assert not ended.is_set()
    assert ended.wait(300)


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_the_command_serves_on_loopback_without_pytorch_until_ctrl_c():
    command = [sys.executable, "-X", "importtime", "-m", "ruleshift", "play", "connect-four"]
    with (
        Path("errors").open("w") as errors,
        subprocess.Popen(
            [*command, "--set", "line=5", "--port", "0", "--no-browser", "--json"],
            stdout=subprocess.PIPE,
            stderr=errors,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        try:
            url = json.loads(process.stdout.readline())["url"]
            assert url.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=f"{url}api/", timeout=300, trust_env=False) as client:
                rules = {"key": client.post("contents", json={}).json()["first"]}
                assert client.post("setup", json=rules).json()["name"] == "connect-four (line=5)"
                assert client.post("opponents", json=rules).json()[-1]["key"] == "random"
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    imports = {line.rpartition("|")[2].strip() for line in Path("errors").read_text().splitlines()}
    assert "starlette" in imports
    assert not imports & {"torch", "Traceback (most recent call last):"}


def test_a_busy_port_or_bad_rules_end_the_command_with_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert run(["play", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert run(["play", "--no-browser", "--port", "70000"]) == 2
    assert run(["play", "--no-browser", "torpdo"]) == 2
    busy, high, misspelt = capsys.readouterr().err.splitlines()
    assert "Name another" in busy
    assert "65535" in high
    assert "Did you mean 'torpedo'?" in misspelt
