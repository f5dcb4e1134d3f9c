import tracemalloc

import pytest

from callscope import LocalStore
from callscope.intake.batch import analyze_files
from callscope.intake.sources import find_files


@pytest.fixture
def folder(tmp_path):
    for name in ("a.json", "m/b.json", "n.json", ".hidden/c.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path


def found(folder, *names, leave_out=()):
    files = find_files([folder / name for name in names], [folder / name for name in leave_out])
    return [file.path.relative_to(folder).as_posix() for file in files]


def test_files_come_in_name_order_without_hidden_folders_or_those_left_out(folder):
    assert found(folder, ".") == ["a.json", "m/b.json", "n.json"]
    assert found(folder, ".", leave_out=["m", "n.json"]) == ["a.json"]
    assert found(folder, ".", ".hidden")[-1] == ".hidden/c.json"


def test_a_file_named_twice_comes_once_and_a_missing_one_still_comes(folder):
    assert found(folder, "n.json", ".", "a.json", "m", "gone.json") == ["n.json", "a.json", "m/b.json", "gone.json"]


def test_links_and_loops_add_nothing(folder):
    for link, target in {"m/back": ".", "m/earlier": "a.json", "m/later": "n.json", "z": "m/b.json"}.items():
        (folder / link).symlink_to(folder / target)
    assert found(folder, ".") == ["a.json", "m/b.json", "m/later"]


def test_the_list_of_files_is_not_held_in_memory(tmp_path, pipeline):
    def peak(count):
        (folder := tmp_path / str(count)).mkdir()
        for at in range(count):
            (folder / f"{at}.wav").touch()
        counted = []
        with LocalStore(tmp_path / f"store-{count}") as store:
            tracemalloc.start()
            next(analyze_files(find_files([folder]), pipeline, store, 1, lambda: None, counted.append))
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        assert counted == [count]
        return most

    # A folder's names are held, to be sorted. A `SourceFile` takes over ten times as much.
    assert (peak(12_000) - peak(4_000)) / 8_000 < 200
