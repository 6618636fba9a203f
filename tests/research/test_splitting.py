import operator
import subprocess
from dataclasses import replace
from itertools import permutations

import msgspec
import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from stylo_audit.cli import run
from stylo_audit.encoder.splitter import Splitter
from stylo_audit.research.splitting import baselines, dataset, metrics, networks, training

WORDS = ["read", "file", "user", "name", "load", "path", "item", "size", "copy"]
NAMES = list(permutations(WORDS, 3))


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture
def mined(tmp_path):
    names = [" ".join(parts) for parts in NAMES]
    found = dataset.Mined(names, ["read file user", "open window"], WORDS)
    (tmp_path / "names.json").write_bytes(msgspec.json.encode(found))
    return tmp_path / "names.json"


def test_mining_reads_code_and_keeps_test_names_apart(tmp_path):
    files = {
        "a": ("m.py", f'load_user2Name = "in_string"  # in_comment\r\n{"x_" * 41} = 0xFF_AB\n'),
        "b": ("m.GO", "/* inComment */ var openHTTPPort = `inString`\n"),
    }
    for folder, (name, text) in files.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text(text)
        git = ["git", "-C", tmp_path / folder, "-c", "user.name=A", "-c", "user.email=a@a.test"]
        for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
            subprocess.run([*git, *arguments], check=True)
    listed, output = tmp_path / "list.tsv", tmp_path / "names.json"
    listed.write_text("github\tuse\na\ttrain\nb\ttest\n")
    options = [f"--list={listed}", f"--clones={tmp_path}", f"--output={output}"]
    assert run(["research", "splitter-mine", *options]) == 0
    found = msgspec.json.decode(output.read_bytes(), type=dataset.Mined)
    assert (found.train, found.test) == (["load user", "name"], ["open http port", "var"])


def test_a_fifth_is_held_out(mined):
    data = dataset.load(mined)
    assert sorted(data.train + data.validation) == sorted(NAMES)
    assert 0.15 < len(data.validation) / len(NAMES) < 0.25


def test_a_word_mostly_written_apart_is_not_taught_as_whole():
    data = dataset.Dataset([("user", "name")], [], [], ["username", "interface"])
    assert set(dataset.whole_words(data)) == {("interface",)}


def test_split_points_are_scored():
    found = metrics.score([("a", "b", "cd", "e"), ("fg", "h")], [("a", "bc", "de"), ("fgh",)])
    assert found == pytest.approx((1 / 2, 1 / 4, 1 / 3))


def test_the_threshold_is_the_highest_that_keeps_the_score():
    assert metrics.cautious_threshold([("a", "bc")], [np.array([9.0, 2.0, -1.0])]) == 1.875


@pytest.mark.parametrize(
    "fit",
    [
        lambda names: baselines.language_model(names, operator.and_),
        lambda names: baselines.dynamic_programming(names, "zipf"),
        lambda names: baselines.dynamic_programming(names, "posterior"),
        baselines.boosted_trees,
    ],
)
def test_baselines_split_a_new_name_of_known_words(fit):
    split = fit([parts for parts in NAMES if parts != ("copy", "item", "path")])
    assert split(["copyitempath"]) == [("copy", "item", "path")]
    assert "".join(split(["zzreadq"])[0]) == "zzreadq"


@pytest.mark.parametrize("kind", ["lstm", "gru", "cnn"])
def test_networks_learn(kind):
    preset = networks.Preset(kind, width=12, batch=32, epochs=4, rate=0.01)
    texts = ["".join(parts) for parts in NAMES]
    logits = training.logits(training.fit(preset, NAMES), texts)
    assert metrics.score(NAMES, baselines.cut_at_positive(texts, logits)).f1 > 0.95


def test_the_paper_preset_takes_training_steps():
    lines = []
    model = training.fit(replace(networks.PAPER, epochs=3), NAMES[:4], lines.append)
    losses = [float(line.split()[3]) for line in lines]
    assert (model.body.hidden_size, model.body.num_layers) == (256, 2)
    assert losses[0] > losses[1] > losses[2]


def test_numpy_agrees_with_torch(tmp_path):
    model = training.fit(replace(networks.SHIPPED, width=8, epochs=3, rate=0.05), NAMES)
    save_file(model.export(0.5), tmp_path / "weights")
    texts = ["readfile", "z", "copyitem" * 6, "loadpath", "users"]
    ours = np.concatenate(Splitter(tmp_path / "weights").logits(texts))
    assert np.ptp(ours) > 1
    np.testing.assert_allclose(ours, np.concatenate(training.logits(model, texts)), atol=0.01)


def test_training_writes_a_working_splitter(mined, tmp_path):
    output = tmp_path / "weights"
    assert run(["research", "splitter-train", str(mined), f"--output={output}", "--epochs=10"]) == 0
    assert Splitter(output).split(["copyusersize"]) == [("copy", "user", "size")]


def test_comparison_prints_every_model(mined, capsys):
    assert run(["research", "splitter-compare", str(mined), "--epochs=1"]) == 0
    table = capsys.readouterr().out.splitlines()[4:]
    assert len(table) == 9
    assert table[4].startswith("| Dynamic programming, posterior | 1.000 | 1.000 | 1.000 |")


def test_evaluation_reads_an_oracle_as_windows_saves_it(mined, tmp_path, capsys):
    oracle = tmp_path / "oracle.tsv"
    oracle.write_bytes(b"\xef\xbb\xbfgetUser\tget,User\r\ngetuser\tget,user\r\n")
    assert run(["research", "splitter-evaluate", str(mined), str(oracle)]) == 0
    assert "2 names, regex 50.0%, conventions 50.0%, shipped 100.0%" in capsys.readouterr().out


def test_wrong_files_are_refused(mined, tmp_path, capsys):
    (tmp_path / "other").write_text("no tab here")
    assert run(["research", "splitter-evaluate", str(tmp_path / "other")]) == 2
    assert run(["research", "splitter-evaluate", str(mined), str(tmp_path / "other")]) == 2
    complaints = capsys.readouterr().err
    assert "does not hold mined names" in complaints
    assert "is not a list of split names" in complaints
