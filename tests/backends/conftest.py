import shutil

import pytest

from memflush.integrations.qmd.program import INSTALL
from tests.backends.seats import Seat, Team


@pytest.fixture(scope="session")
def database(cluster):
    database = cluster.new_database()
    database.administration.set_up()
    return database


@pytest.fixture
def team(isolated, cluster, database, tmp_path):
    team = Team(database, tmp_path)
    yield team
    cluster.start()
    team.disband()


@pytest.fixture
def seat(isolated, tmp_path):
    seat = Seat(tmp_path)
    yield seat
    seat.close()


@pytest.fixture
def qmd(seat):
    if not shutil.which("qmd"):
        pytest.skip(f"needs qmd on PATH: {INSTALL}")
    return seat.use("qmd")


@pytest.fixture(scope="session")
def cluster():
    from tests.backends import cluster

    if not cluster.programs():
        pytest.skip(cluster.INSTALL)
    with cluster.Cluster(fsync="off", log_statement="ddl") as running:
        yield running
