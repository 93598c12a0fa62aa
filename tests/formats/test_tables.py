import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from treewright import InputError
from treewright.formats.tables.reading import parse_table

cells = st.lists(st.sampled_from([*',\t;|"\n \\aé', "text", '", "', "sep=;"]), max_size=4).map(
    "".join
)


def read(table, columns=("text",)):
    rows = list(parse_table(io.StringIO(table), "t.csv", columns))
    for row in rows:
        if row.error:
            raise row.error
    return rows


def texts(table):
    return [row.cells["text"] for row in read(table)]


@settings(max_examples=150)
@given(
    st.data(),
    st.sampled_from(",\t;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(0, 3),
)
def test_what_python_writes_reads_back_cell_for_cell(data, delimiter, quoting, others):
    names = [f"q{data.draw(cells.filter(lambda c: 'text' not in c))}{i}" for i in range(others)]
    names = data.draw(st.permutations(["text", *names]))
    row = st.tuples(*[cells] * len(names)).filter(lambda row: "".join(row).strip())
    rows = data.draw(st.lists(row, max_size=4))
    table = io.StringIO()
    writer = csv.writer(table, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([names, *rows])
    expected = [dict(zip(names, row, strict=True)) for row in rows]
    assert [row.cells for row in read(table.getvalue())] == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (
            'id\ttext\na\t"Owls hunt.\n\tMice hide."\nb\tBats fly.\n',
            ["Owls hunt.\n\tMice hide.", "Bats fly."],
        ),
        ('id,"Age\n(optional)",text,note\n1,40,Fine.,\n', ["Fine."]),
        ('"id", "text", "note"\n"1", "Hot, but slow."\n', ["Hot, but slow."]),
        ('id, text\n1, Hot.\n2, "Cold, too."\n', ["Hot.", "Cold, too."]),
        ('id;text\n"1"; "Hot; slow."\n', ["Hot; slow."]),
        ('id\ttext\na\t"Hm," I said\nb\t"Go."\n', ['"Hm," I said', '"Go."']),
        ('id\ttext\na\ta 5" nail\n', ['a 5" nail']),
        ('text\n"Hm," I said, twice\n', ['"Hm," I said, twice']),
        ("Survey, March\n\nid,text\n1,Fine.\n", ["Fine."]),
        ("Survey, March\nid;text\n1;Fine, thanks.\n", ["Fine, thanks."]),
        ("Saved by:,Ann,\nid,type,text\n1,text,Fine.\n", ["Fine."]),
        ("Survey\n\ntext\nFine, thanks.\n", ["Fine, thanks."]),
    ],
)
def test_tables_as_they_come(table, expected, caplog):
    assert texts(table) == expected
    assert "WARNING" not in caplog.text


@pytest.mark.parametrize(
    "table",
    [
        "id,type,message\n1,text,Hello.\n2,text,Bye.\n",
        "id,type,message\n\n1,text,Hello.\n\n2,text,Bye.\n\n",
        "Chat\nid;type;message\n1;image;See.\n2;Text;Bye.\n",
        ",message\n0,text\n1,Bye.\n",
        "id,message\n1,a;text;b\n2,Bye.\n",
        'id,message\n1,"a\n\ntext\nb"\n',
        "message\nHello\ntext\nBye\n",
    ],
)
def test_data_is_not_taken_for_the_header(table):
    with pytest.raises(InputError, match=r"no column is named 'text'.*'message'\)"):
        read(table)


def test_quotes_that_may_be_text_or_quoting_are_refused():
    with pytest.raises(InputError, match=r"line 3: the quotes .* may be text or quoting"):
        read('id\ttext\na\tHe said "hi"\nb\t"Hello."\n')


def test_a_cell_that_may_be_several_rows_is_refused():
    rows = 'a\t"so it begins\nb\tand ends"\n'
    with pytest.raises(InputError, match=r"line 2: .* may be rows of their own"):
        read(f"id\ttext\n{rows}")
    assert texts(f'"id"\t"text"\n{rows}') == ["so it begins\nb\tand ends"]


def test_the_first_quote_may_come_late():
    table = "id\ttext\n" + f"a\t{'word ' * 300}\n" * 1_000 + 'b\t"Hm," I said\n'
    assert texts(table)[-1] == '"Hm," I said'


def test_a_broken_row_does_not_change_how_the_others_are_read():
    table = 'id\ttext\na\t"a ""b"""\nb\t"open\nc\t"shut"\n'
    rows = list(parse_table(io.StringIO(table), "t.tsv", ["text"]))
    assert [(row.line, row.cells.get("text")) for row in rows] == [
        (2, 'a "b"'),
        (3, None),
        (4, "shut"),
    ]
