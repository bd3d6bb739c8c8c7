"""The database's own rules, and the commands that set it up."""

import json
import traceback
from urllib.parse import urlsplit

import psycopg
import pytest
from click.testing import CliRunner

from memflush.errors import InputError, MemflushError
from memflush.frontends.cli import main
from tests.backends.cluster import sql
from tests.search.shelf import embedding_server, note, using

PLAN = "Ship the lantern on Monday."
TABLES = ["members", "sources", "passages", "spaces", "vectors"]


@pytest.fixture
def ana(team):
    with embedding_server() as server:
        ana = team.join("ana", search=using(server)["memorySearch"], share=["memory"])
        note(ana, "aaaa", PLAN)
        ana.publish()
        yield ana


def administer(url, *arguments, exit_code=0):
    result = CliRunner().invoke(main, ["team", *arguments, "--json"], env={"MEMFLUSH_ADMIN_URL": url})
    assert result.exit_code == exit_code, result.output
    return json.loads(result.stdout)


def test_another_team_sees_nothing_by_any_route(team, ana):
    rival = team.join("rival", team="umbrella")
    assert rival.finds("lantern") == []
    for table in TABLES:
        assert sql(rival.url, f"SELECT * FROM memflush.{table} WHERE team = 'acme'") == []
        assert sql(ana.url, f"SELECT * FROM memflush.{table} WHERE team = 'acme'")
    for url, found in [(rival.url, 0), (ana.url, 1)]:
        assert sql(url, "SELECT memflush.frequency('lantern', 9)") == [(found,)]
        assert len(sql(url, "SELECT memflush.matches('lantern', '{}', '{}', '', 9)")) == found
    forced = "SELECT relname FROM pg_class WHERE relrowsecurity AND relforcerowsecurity"
    assert {name for (name,) in team.database.rows(forced)} == set(TABLES)


def test_a_member_cannot_change_anothers_rows_or_their_own_team(team, ana):
    bo = team.join("bo")
    bo.publish()
    columns, values = "key, text, heading, speaker, path, line, terms", "'k', 't', '', '', 'p', 1, ''"
    assert sql(bo.url, "DELETE FROM memflush.passages") == 0
    assert sql(bo.url, "UPDATE memflush.sources SET digest = '' WHERE member = 'ana'") == 0
    for refused in [
        "UPDATE memflush.passages SET text = 'changed'",
        "UPDATE memflush.members SET team = 'umbrella'",
        "UPDATE memflush.sources SET team = 'umbrella'",
        "UPDATE memflush.sources SET member = 'ana', source = 'other'",
        "INSERT INTO memflush.sources (member, source) VALUES ('ana', 'other')",
        f"INSERT INTO memflush.passages (member, source, {columns}) VALUES ('ana', 'main', {values})",
        "INSERT INTO memflush.vectors (passage, space, embedding)"
        " SELECT passage, space, embedding FROM memflush.vectors ON CONFLICT DO NOTHING",
        "DELETE FROM memflush.vectors",
        "DELETE FROM memflush.sources",
        "TRUNCATE memflush.passages CASCADE",
    ]:
        with pytest.raises((psycopg.errors.InsufficientPrivilege, psycopg.errors.ForeignKeyViolation)):
            sql(bo.url, refused)
    assert team.database.texts() == [PLAN]


def test_a_gateway_refuses_a_login_that_can_read_every_team(team, seat):
    for url in (team.database.superuser_url, team.database.owner_url):
        assert "can read every team" in seat.use("postgres", url=url).run("publish", exit_code=2)["error"]


def test_from_an_empty_database_to_a_member_and_back(cluster, seat):
    database = cluster.new_database()
    url = database.owner_url
    assert "team setup" in administer(url, "add", "mai", exit_code=2)["error"]
    assert [administer(url, "setup")["created"] for _ in range(2)] == [True, False]

    login = administer(url, "add", "mai", "--team", "acme")["url"]
    assert urlsplit(login).password not in cluster.log()
    assert administer(url, "list") == {"members": {"mai": "acme"}}
    note(seat, "aaaa", PLAN)
    assert seat.use("postgres", url=login, share=["memory"]).run("publish")["added"] == 1
    for bad in (
        ["add", "mai"],
        ["add", 'x"; --'],
        ["add"],
        ["remove", "postgres", "--yes"],
        ["remove", "mai"],
    ):
        assert administer(url, *bad, exit_code=2)["error"]

    administer(url, "remove", "mai", "--yes")
    assert database.texts() == []
    assert "authentication failed" in seat.run("publish", exit_code=1)["error"]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:Tr0ub4dor@127.0.0.1:{port}/postgres",
        "postgresql://ana@127.0.0.1:{port}/postgres?password=Tr0ub4dor",
        "postgresql://Tr0ub4dor:Tr0ub4dor@127.0.0.1:{port}/postgres",
        "postgresql://ana:x@Tr0ub4dor@127.0.0.1:{port}/postgres",
        "postgresql://ana:Tr0ub4dor/x@127.0.0.1:{port}/postgres",
        "postgresql://ana:Tr0ub4dor%zz@127.0.0.1:{port}/postgres",
        "postgresql://ana:Tr0ub4dor",
        "postgresql://ana:Tr0ub4dor@[::1/postgres",
        "postgres//ana:Tr0ub4dor@127.0.0.1",
    ],
)
def test_a_password_reaches_no_error_or_log(cluster, seat, caplog, url):
    seat.use("postgres", url=url.format(port=cluster.port))
    note(seat, "aaaa", PLAN)
    with pytest.raises(MemflushError) as failure:
        seat.publish()
    (hit,) = seat.memory.search("lantern")
    assert hit.notice
    said = [*traceback.format_exception(failure.value), hit.notice, caplog.text, repr(seat.store.settings)]
    assert "Tr0ub4dor" not in "".join(said)
    assert not seat.holds("Tr0ub4dor")


def test_a_url_in_the_wrong_place_is_not_repeated(seat):
    with pytest.raises(InputError, match="must be an object") as failure:
        seat.use("postgres", {"postgres": "postgresql://ana:Tr0ub4dor@127.0.0.1/team"})
    assert "Tr0ub4dor" not in str(failure.value)


def test_a_missing_url_variable_or_extra_is_named(seat, monkeypatch):
    assert "postgres.url is not set" in seat.use("postgres").run("publish", exit_code=2)["error"]
    assert "TEAM_URL" in seat.use("postgres", url="${TEAM_URL}").run("publish", exit_code=2)["error"]
    monkeypatch.setattr("memflush.extras.find_spec", lambda name: None)
    assert "pip install '.[postgres]'" in seat.run("publish", exit_code=2)["error"]
