import pytest

from ulimi.errors import UlimiError
from ulimi.stages.settings import load_settings


def test_assignments_override_files_which_override_defaults(write):
    conf = write("conf.yaml", "lm:\n  order: 4\ndecode:\n  beam: 9\n")
    settings = load_settings([conf], ["lm.order=5", "tri.realign=3,4", "data.dev_speakers=007,no", "lexicon.lang=no"])
    assert (settings["lm.order"], settings["decode.beam"], settings["tri.realign"]) == (5, 9.0, [3, 4])
    assert (settings["data.dev_speakers"], settings["lexicon.lang"]) == (["007", "no"], "no")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("lm.ordre=3", "did you mean lm.order"),
        ("lm.order", "KEY=VALUE"),
        ("lm.order=2.5", "whole number"),
        ("tri.leaves=0", "or auto"),
        ("decode.beam=-1", "positive"),
        ("decode.beam=.nan", "positive"),
        ("dnn.dropout=15", "below 1"),
        ("score.lm_weights=", "a list"),
    ],
)
def test_a_bad_assignment_names_the_fault(assignment, message):
    with pytest.raises(UlimiError, match=message):
        load_settings([], [assignment])
