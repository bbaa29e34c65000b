import pytest

from tests.streamer.sources.evidence import as_bytes


@pytest.fixture
def save(tmp_path):
    """Write a file, or a folder if given a dict of paths, and give its path."""

    def write(data, name="input"):
        if isinstance(data, dict) and not {"kind", "items"} & data.keys():
            for path, each in data.items():
                write(each, f"{name}/{path}")
        else:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(as_bytes(data))
        return tmp_path / name

    return write
