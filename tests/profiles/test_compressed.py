"""Values that share a dictionary are small, and each can be read by itself."""

import sqlite3
from contextlib import closing
from random import Random

from stylo_audit.profiles.compressed import Compressed
from stylo_audit.profiles.store import Store


def similar(first, count):
    """Only what they have in common can be compressed."""
    common, rng = Random(0).randbytes(900), Random(first + 1)
    return {f"value {i}": common + rng.randbytes(100) for i in range(first, first + count)}


def test_another_process_reads_any_value_and_they_take_little_room(tmp_path):
    store, values = Store(tmp_path), {}
    writer = Compressed(store)
    for count in (0, 1, 3, 64, 1_100, 64):
        batch = similar(len(values), count)
        writer.put(batch)
        values |= batch
    chosen = Random(0).sample(sorted(values), 20)
    assert Compressed(store).get([*chosen, "absent"]) == {key: values[key] for key in chosen}
    assert Compressed(store).get([*values]) == values
    assert sum(map(len, store.get([*values]).values())) < 200 * len(values)


def test_a_lost_dictionary_loses_its_values_until_they_are_written_again(tmp_path):
    store, values = Store(tmp_path), similar(0, 64)
    writer = Compressed(store)
    writer.put(values)
    with closing(sqlite3.connect(store.path)) as connection, connection:
        connection.execute("DELETE FROM cache WHERE key NOT LIKE 'value %'")
    reader = Compressed(store)
    assert reader.get([*values]) == {}
    writer.put(values)
    assert reader.get([*values]) == values
