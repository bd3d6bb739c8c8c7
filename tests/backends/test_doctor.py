from tests.backends.seats import doctor_on
from tests.search.shelf import note


def test_it_says_what_is_shared_and_with_whom_and_publishes_nothing(team):
    ana, bo = team.join("ana", share=["memory"]), team.join("bo", share=["memory"])
    note(bo, "bbbb", "Oil the lantern.")
    bo.publish()
    note(ana, "aaaa", "Ship on Monday.")
    assert "memflush publish" in doctor_on(ana)["fix"]
    assert team.database.texts() == ["Oil the lantern."]
    ana.publish()
    check = doctor_on(ana)
    assert check["level"] == "ok"
    assert "ana, in the team acme, shares 1 passage and can read 1 from others" in check["found"]


def test_it_notices_a_scope_that_matches_nothing(team):
    ana = team.join("ana", share=["memroy/"])
    note(ana, "aaaa", "Ship on Monday.")
    ana.publish()
    assert "memroy/" in doctor_on(ana)["found"]


def test_an_outage_is_a_fault_of_the_command(team, cluster):
    ana = team.join("ana")
    cluster.stop()
    checks = ana.run("doctor", exit_code=1)["checks"]
    (check,) = [check for check in checks if check["name"] == "back end"]
    assert check["level"] == "fault"
    assert "Connection refused" in check["found"]
