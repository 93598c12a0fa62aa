import pytest


@pytest.fixture
def files(tmp_path):
    """Save each text, and give the paths."""

    def save(*texts):
        paths = [tmp_path / f"{number}.mrg" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return paths

    return save
