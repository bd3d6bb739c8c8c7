"""The doctor on a host that has channels and no owner."""

import pytest


@pytest.mark.parametrize(
    ("allowed", "owners", "named"),
    [
        ([7001], None, "telegram:7001"),
        (["telegram:7001"], ["*"], "telegram:7001"),
        (["7001", "7002"], [], "CHANNEL:ID"),
    ],
)
def test_it_gives_the_line_to_add(clinic, allowed, owners, named):
    clinic.set("channels.telegram.allowFrom", allowed)
    clinic.set("commands.ownerAllowFrom", owners)

    assert f"""openclaw config set commands.ownerAllowFrom '["{named}"]'""" in clinic.says("advice", "owner")


@pytest.mark.parametrize(("enabled", "owners"), [(False, []), (True, ["tg:7001"])])
def test_it_is_silent_with_an_owner_or_with_no_channel(clinic, enabled, owners):
    clinic.set("channels.telegram.enabled", enabled)
    clinic.set("commands.ownerAllowFrom", owners)

    assert "owner" not in [check["name"] for check in clinic.checks()]
