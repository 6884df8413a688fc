from pathlib import Path

from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BUDGET, DATA, warnings, write, write_log

from warnbudget import WarnbudgetError
from warnbudget.budget import document
from warnbudget.cli.main import main

WHOLE = [(DATA / f"version-{number}/budget.yaml").read_bytes() for number in (1, 2)]
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\r\n \"'#&*!|>%-?:,[]{}\\\xff"),
    *(
        b"",
        b"&a ",
        b"*a",
        b"<<: ",
        b"? ",
        b"- ",
        b"---\n",
        b"!!set ",
        b"!%ff ",
        b"\xff\xfe",
        b"\xe2\x80\xa8",
        b"null",
    ),
    *(
        b'"\\U00110000"',
        b'"\\Uffffffff"',
        b'"\\ud800"',
        b"9" * 5000,
        b"%YAML 1." + b"9" * 5000 + b"\n",
        b"0000-00-00",
    ),
]


@st.composite
def damaged(draw):
    data = draw(st.sampled_from(WHOLE))
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 3)):
        lines = data.splitlines(keepends=True) or [b""]
        row = random.randrange(len(lines))
        line, piece, at = lines[row], random.choice(PIECES), random.randint(0, len(lines[row]))
        key, _, value = line.partition(b": ")
        lines[row] = random.choice(
            [
                b"",
                line * 2,
                line[2:],
                random.choice(lines),
                line[:at] + piece + line[at:],
                key + b": " + piece + b"\n",
                piece + b": " + value,
            ]
        )
        data = b"".join(lines)
    return data


@settings(max_examples=1500)
@given(damaged())
def test_a_damaged_budget_is_read_or_refused_with_its_name(data):
    try:
        read = document.parse(data, Path("b.yaml"))
    except WarnbudgetError as error:
        assert str(error).startswith("b.yaml")
    else:
        assert read.encoded(read.text) == data


@settings(max_examples=150)
@given(
    damaged(), st.sampled_from([["check"], ["update", "--accept-units", "--accept", "nrvo", "--reason", "x"]])
)
def test_a_damaged_budget_gives_a_verdict_or_is_left_alone(data, command):
    write(BUDGET, data)
    log = write_log(*warnings("nrvo", 20), compiler="23")
    code = CliRunner().invoke(main, [*command, str(log)]).exit_code
    assert code in range(5)
    assert code == 0 or BUDGET.read_bytes() == data
