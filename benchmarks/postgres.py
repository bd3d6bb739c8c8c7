"""How far one PostgreSQL server and a replica go: python -m benchmarks.postgres [SIZE…]

It starts both from the PostgreSQL on PATH, with default settings, and uses the code that a gateway uses.
The passages are 20 made-up words each, drawn by Zipf's law. A passage's vector is the sum of its words'.
A question is three words of one passage and two of any other.
"""

import argparse
import statistics
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from itertools import product

import numpy as np
import psutil

from memflush.audience import OWNER
from memflush.integrations.postgres import publishing, searching
from memflush.integrations.postgres.server import Connections, greet_as_member, value
from memflush.models.encoders.embedder import normalised
from memflush.search.backend import BackendQuery
from memflush.search.index.vectors import Meaning
from memflush.search.live import LivePassage, Snapshot
from memflush.search.ranking.fusion import Mix
from memflush.search.units import Unit
from tests.backends.cluster import Cluster

WIDTH, LENGTH, PER_GATEWAY, QUESTIONS, BATCH = 384, 20, 5_000, 100, 250
DAY, MODEL, MIX = date(2026, 3, 1), "sum of words", Mix(0.5, 0.5)


class Corpus:
    def __init__(self):
        self.random = np.random.default_rng(0)
        syllables = ["".join(pair) for pair in product("bdfgkmprtvz", "aou")]
        self.words = np.array(["".join(parts) for parts in product(syllables, repeat=3)])
        odds = 1 / np.arange(10, len(self.words) + 10)
        self.odds = odds / odds.sum()
        # A language model's vectors vary in far fewer directions than they have numbers.
        basis = self.random.standard_normal((32, WIDTH))
        self.meanings = (self.random.standard_normal((len(self.words), 32)) @ basis).astype(np.float32)
        self.rows = np.empty((0, LENGTH), int)

    def more(self, count):
        rows = self.random.choice(len(self.words), (count, LENGTH), p=self.odds)
        self.rows = np.concatenate([self.rows, rows])
        return rows

    def text(self, row):
        return " ".join(self.words[row])

    def vectors(self, rows):
        return normalised(sum(self.meanings[column] for column in rows.T))

    def question(self):
        """With the passage that answers it."""
        answer, other = self.rows[self.random.integers(len(self.rows), size=2)]
        meaning = Meaning(MODEL, self.vectors(np.concatenate([answer[:12], other[:8]])[None])[0])
        return self.text([*answer[:3], *other[:2]]), meaning, self.text(answer)


@dataclass
class Login:
    server: Connections

    def cpu_seconds(self):
        """Of the server's process for this connection. Unlike the clock, it ignores other load."""
        process = psutil.Process(self.server.run(lambda connection: connection.info.backend_pid))
        return sum(process.cpu_times()[:2])


def login(url):
    return Login(Connections(url, "url", greet_as_member))


def publish(writer, source, corpus, rows):
    units = (Unit(corpus.text(row), f"memory/{n // 20}.md", n % 20, DAY) for n, row in enumerate(rows))
    snapshot = Snapshot({str(n): LivePassage(unit) for n, unit in enumerate(units)}, str(len(rows)))
    writer.server.run(lambda connection: publishing.publish(connection, source, snapshot))


def embed(writer, source, corpus, rows):
    for start in range(0, len(rows), BATCH):
        vectors = corpus.vectors(rows[start : start + BATCH])
        keys = [str(start + n) for n in range(len(vectors))]
        writer.server.run(lambda db, k=keys, v=vectors: publishing.store_vectors(db, source, MODEL, k, v))


def searches(reader, corpus, *, by_meaning):
    times, answered, began = [], 0, reader.cpu_seconds()
    for _ in range(QUESTIONS):
        text, meaning, answer = corpus.question()
        question = BackendQuery(text, OWNER, 20, DAY, meaning if by_meaning else None)
        started = time.perf_counter()
        found = reader.server.run(lambda db, asked=question: searching.search(db, "main", asked, MIX))
        times.append(1000 * (time.perf_counter() - started))
        answered += answer in [each.hit.text for each in found]
    cpu = 1000 * (reader.cpu_seconds() - began) / QUESTIONS
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    return f"median {median:.0f} ms, p95 {p95:.0f} ms, server CPU {cpu:.1f} ms, answer in 20: {answered}%"


def hnsw_recall(reader, corpus):
    """The share of the exact ten nearest that a search by meaning alone returns."""
    vectors, kept = corpus.vectors(corpus.rows), 0
    for _ in range(QUESTIONS):
        meaning = corpus.question()[1]
        question = BackendQuery("", OWNER, 40, DAY, meaning)
        found = reader.server.run(lambda db, asked=question: searching.search(db, "main", asked, MIX))
        nearest = corpus.rows[np.argsort(-np.einsum("ij,j", vectors, meaning.vector))[:10]]
        kept += len(set(map(corpus.text, nearest)) & {each.hit.text for each in found})
    return kept / (10 * QUESTIONS)


def replica_lag(writer, reader, corpus):
    """From the end of publishing one passage until the replica has it, in milliseconds."""
    lags, sql = [], "SELECT true FROM memflush.sources WHERE source = %s"
    for n in range(20):
        publish(writer, f"lag{n}", corpus, corpus.more(1))
        started = time.perf_counter()
        while not reader.server.run(lambda connection, source=f"lag{n}": value(connection, sql, source)):
            time.sleep(0.001)
        lags.append(1000 * (time.perf_counter() - started))
    return f"median {statistics.median(lags):.0f} ms, worst {max(lags):.0f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 40_000, 200_000])
    parser.add_argument("--vectors-up-to", type=int, default=40_000, help="keywords only, beyond this size")
    options, corpus = parser.parse_args(), Corpus()
    with Cluster() as primary:
        database = primary.new_database()
        database.administration.set_up()
        writer, reader_url = (
            login(database.administration.add("ana", "acme")),
            database.administration.add("bo", "acme"),
        )
        reader = login(reader_url)
        for size in options.sizes:
            has_vectors, added, text_cpu, vector_cpu = size <= options.vectors_up_to, 0, 0, 0
            while len(corpus.rows) < size:
                source, rows = str(len(corpus.rows)), corpus.more(min(PER_GATEWAY, size - len(corpus.rows)))
                before = writer.cpu_seconds()
                publish(writer, source, corpus, rows)
                between = writer.cpu_seconds()
                if has_vectors:
                    embed(writer, source, corpus, rows)
                added, text_cpu = added + len(rows), text_cpu + between - before
                vector_cpu += writer.cpu_seconds() - between
            database.rows("VACUUM ANALYZE")
            tables = "pg_total_relation_size('memflush.passages'), pg_total_relation_size('memflush.vectors')"
            ((text_bytes, vector_bytes),) = database.rows(f"SELECT {tables}")
            print(f"{size:,} passages")
            print(f"  text: {text_bytes / 1e6:.0f} MB, {1000 * text_cpu / added:.2f} ms of CPU each")
            print(f"  keywords: {searches(reader, corpus, by_meaning=False)}")
            if has_vectors:
                print(f"  vectors: {vector_bytes / 1e6:.0f} MB, {1000 * vector_cpu / added:.2f} ms each")
                print(f"  hybrid: {searches(reader, corpus, by_meaning=True)}")
                print(f"  HNSW keeps {hnsw_recall(reader, corpus):.1%} of the exact ten nearest", flush=True)
        with Cluster(primary) as replica:
            standby = login(reader_url.replace(f":{primary.port}/", f":{replica.port}/"))
            with closing(standby.server):
                print(f"replica\n  keywords: {searches(standby, corpus, by_meaning=False)}")
                print(f"  lag: {replica_lag(writer, standby, corpus)}")


if __name__ == "__main__":
    main()
