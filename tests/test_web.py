"""The API and the review store, on a real server."""

import shutil
import sqlite3
from contextlib import closing, contextmanager

import httpx
import pytest
from conftest import EXAMPLES, csv_rows, records, run, save, serving

import inkdigit
from inkdigit.evaluation.labels import load_examples
from inkdigit.training.synth import specimens
from inkdigit.web.intake import LARGEST_BODY

AMOUNT = EXAMPLES / "amounts/us-point.png"


@contextmanager
def client_of(*arguments, **options):
    with (
        serving(*arguments, **options) as (address, _),
        httpx.Client(base_url=address, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with client_of() as client:
        yield client


def test_the_same_records_as_python(client):
    wanted = inkdigit.read(AMOUNT, inkdigit.Amount()).to_dict()
    as_body = client.post("/v1/read?field=amount", content=AMOUNT.read_bytes())
    as_file = client.post("/v1/read?field=amount", files={"file": ("a.png", AMOUNT.read_bytes())})
    assert (as_body.json(), as_file.json()) == (
        wanted | {"source": "<upload>"},
        wanted | {"source": "a.png"},
    )
    found = client.post(
        "/v1/find?length=11&check=luhn", content=(EXAMPLES / "page.png").read_bytes()
    )
    assert [reading["value"] for reading in found.json()] == ["79927398713"]
    cheque = client.post(
        "/v1/cheque?review_above=100", content=(EXAMPLES / "cheque.png").read_bytes()
    ).json()
    assert (cheque["fields"]["amount"]["value"], cheque["reasons"]) == ("2480.50", ["above_limit"])


def test_options_do_not_leak_between_requests(client):
    statuses = [
        client.post(f"/v1/read?{q}", content=AMOUNT.read_bytes()).json()["status"]
        for q in ("max_error=0", "")
    ]
    assert statuses == ["review", "accepted"]


def test_health_and_openapi(client):
    assert client.get("/v1/health").json()["status"] == "ok"
    assert set(client.get("/openapi.json").json()["paths"]) == {
        "/v1/read",
        "/v1/find",
        "/v1/cheque",
        "/v1/health",
    }


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("read", b"", 422, "empty"),
        ("find", b"junk", 415, "not an image"),
        ("cheque", AMOUNT.read_bytes()[:900], 422, "truncated"),
        ("read?length=x", b"", 422, "length must"),
        ("read?chek=luhn", b"", 422, "chek"),
        ("read?max_error=7", b"", 422, "max error"),
        ("read?page=2", AMOUNT.read_bytes(), 422, "no page 2"),
        ("cheque?expected=lots", b"", 422, "lots"),
    ],
    ids=range(8),
)
def test_bad_input_gets_its_cause(path, body, status, cause, client):
    response = client.post(f"/v1/{path}", content=body)
    assert response.status_code == status and cause in response.text


def test_an_oversized_body_is_refused_with_or_without_its_length(client):
    body = bytes(LARGEST_BODY + 1)
    assert [
        client.post("/v1/read", content=content).status_code for content in (body, iter([body]))
    ] == [413, 413]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_other_sites_are_refused(headers, client):
    assert client.get("/v1/health", headers=headers).status_code == 403
    assert client.post("/v1/read", content=AMOUNT.read_bytes(), headers=headers).status_code == 403


def test_beyond_loopback_needs_a_token():
    refused = run("serve", "--host", "0.0.0.0", timeout=60)
    assert refused.returncode == 2 and "--token" in refused.stderr
    token = "a-token-for-this-test"
    with client_of("--token", token) as client:
        assert (
            client.get("/v1/health").status_code == client.get("/?token=wrong").status_code == 401
        )
        assert (
            client.get("/v1/health", headers={"authorization": f"Bearer {token}"}).status_code
            == 200
        )
        client.get(f"/?token={token}")
        assert client.get("/v1/health").status_code == 200


def test_a_tried_layout_cannot_name_a_file_of_the_server(client):
    layout = f"reference = '{EXAMPLES / 'form/empty.png'}'\n[fields.a]\nbox = [1, 1, 50, 50]"
    parts = (layout.encode(), b"junk", (EXAMPLES / "form/scan.png").read_bytes())
    assert "not an image" in client.post("/ui/form", files=[("file", part) for part in parts]).text


def decide(client, tab, typed, key=None):
    key = key or client.post("/ui/review/next", json={"tab": tab}).json()["next"][0]
    return key, client.post(
        f"/ui/review/fields/{key}", json={"tab": tab, "who": f"reviewer {tab}", "typed": typed}
    )


def test_a_review_from_start_to_export(tmp_path):
    shutil.copytree(EXAMPLES / "amounts", tmp_path / "in")
    run("read", "in", "--field", "amount", "--out", "out.jsonl", cwd=tmp_path)
    with client_of("--review", tmp_path / "out.jsonl") as client:
        assert decide(client, "a", "6 4 x 0")[1].status_code == 422
        first, _ = decide(client, "a", "6.40")
        assert client.post("/ui/review/undo", json={"tab": "b"}).json()["done"] == 1
        assert client.post("/ui/review/undo", json={"tab": "a"}).json()["next"][0] == first
        decide(client, "a", "640")
        assert decide(client, "b", "1", first)[1].status_code == 409
        shown = [client.post("/ui/review/next", json={"tab": tab}).json()["next"] for tab in "ab"]
        assert not set(shown[0]) & set(shown[1])
        decide(client, "a", "")
        assert client.get("/ui/review/fields/..%2Fout.jsonl").status_code == 404
    # That server was killed.
    with client_of("--review", tmp_path / "out.jsonl") as client:
        state = decide(client, "c", "99")[1].json()
        assert (state["done"], state["total"], state["checked"], state["wrong"]) == (3, 10, 2, 1)
        client.post("/ui/review/export")
    corrected = records((tmp_path / "out-reviewed-1/out.jsonl").read_text())
    assert [(r["status"], r["value"]) for r in corrected[:3]] == [
        ("accepted", "640"),
        ("blank", None),
        ("accepted", "99"),
    ]
    assert corrected[3:] == records((tmp_path / "out.jsonl").read_text())[3:]
    assert [
        e.label.value for e in load_examples(tmp_path / "out-reviewed-1/labels", inkdigit.Amount())
    ] == [640, None, 99]
    with closing(sqlite3.connect(tmp_path / "out.jsonl.review.sqlite")) as database:
        rows = database.execute(
            "SELECT value, who, made > '2020', undone IS NULL FROM decisions"
        ).fetchall()
    assert rows[:2] == [("6.40", "reviewer a", 1, 0), ("640", "reviewer a", 1, 1)]
    run("read", "in/uk.png", "--out", "out.jsonl", "--overwrite", cwd=tmp_path)
    assert "has changed" in run("serve", "--review", tmp_path / "out.jsonl", timeout=60).stderr


def test_confirming_an_ambiguous_form_settles_nothing(tmp_path):
    run("read", save(specimens.field("2.500"), tmp_path / "a.png"), "--out", tmp_path / "out.jsonl")
    with client_of("--review", tmp_path / "out.jsonl") as client:
        assert "two meanings" in decide(client, "a", "2.500")[1].text
        assert decide(client, "a", "2.5")[1].json()["done"] == 1


def test_a_form_is_reviewed_by_its_own_grammars(tmp_path):
    run(
        "form",
        EXAMPLES / "form/layout.toml",
        EXAMPLES / "form/scan.png",
        "--out",
        tmp_path / "out.csv",
    )
    with client_of("--review", tmp_path / "out.csv") as client:
        assert "wrong length" in decide(client, "a", "1234")[1].text
        key, _ = decide(client, "a", "00731949")
        assert client.get(f"/ui/review/fields/{key}").json()["context"]["width"] == 880
        client.post("/ui/review/export")
    [before], [after] = (
        csv_rows(tmp_path / "out.csv"),
        csv_rows(tmp_path / "out-reviewed-1/out.csv"),
    )
    assert (after["account"], after["account.reasons"], after["total.box"]) == (
        "00731949",
        "reviewed",
        before["total.box"],
    )
