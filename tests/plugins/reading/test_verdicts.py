import random
from fractions import Fraction

import numpy as np
import pytest

from vsa_reading.checking import judge
from vsa_reading.checking.arithmetic import holds
from vsa_reading.lines import Doubt, Line, Symbol


def judged(*texts, doubts=()):
    box = np.array([0, 0, 9, 9])
    return judge([Line([Symbol(name, box, 1.0) for name in text], doubts) for text in texts])


@pytest.mark.parametrize(
    ("truth", "equations"),
    [
        (True, "2+3×4=14 (2+3)×4=20 8-3-2=3 8÷4÷2=1 63-56=07 5--2=7 -3×-2=6 2(3+4)=14 (2)(3)=6"),
        (True, "0.1+0.2=0.3 .5×4=2 1+1=2=4÷2 10÷4=2.5=2.50 99999999999999999+2=100000000000000001"),
        (True, "10÷3=3.33 2/3=0.667 0.67=2÷3 10÷3=3.333 -2÷3=-0.67 1÷3+1=1.3 1÷3=0.333=0.33"),
        (False, "2+3×4=20 0.5+0.5=0 1+1=2=3 3+4=7+1=8 99999999999999999+2=100000000000000000"),
        (False, "2÷3=0.66 10÷3=3.30 7÷2=4 10÷3=3 1.26+1=2.3 0.33=0.333 1÷3=0.3+0.03"),
        (None, "3+4 3+4= =7 3+=7 (3+4=7 3)=3 1.2.3=1 3+4=7. 3××4=12 2==2 (2)3=6 a=2 1÷0"),
    ],
)
def test_hand_worked_equations(truth, equations):
    for equation in equations.split():
        assert judged(equation)["true"] is truth, equation


def test_a_random_tree_equals_its_value_and_nothing_near_it():
    rng = random.Random(0)

    def tree(depth):
        if not depth:
            return str(number := rng.randint(1, 99)), Fraction(number)
        (left, a), (right, b) = tree(depth - 1), tree(rng.randrange(depth))
        sign, value = rng.choice([("+", a + b), ("-", a - b), ("×", a * b), ("÷", b and a / b)])
        return (f"({left}{sign}{right})", value) if b else (left, a)

    for _ in range(100):
        text, value = tree(4)
        assert holds(f"{text}={value}")
        assert not holds(f"{text}={value + Fraction(1, 10**20)}")


def test_long_numbers_and_deep_brackets():
    assert holds(f"{'9' * 5000}+1=1{'0' * 5000}")
    assert holds(f"{'(' * 2000}1{')' * 2000}=1")


@pytest.mark.parametrize("equation", ["5÷0=0", "1/(2-2)=1/0"])
def test_division_by_zero_is_wrong_and_says_why(equation):
    (line,) = judged(equation)["lines"]
    assert (line["true"], line["reason"]) == (False, "it divides by zero")


@pytest.mark.parametrize(
    ("equation", "word"),
    [
        ("1.000+200=1.200", "thousands"),
        ("3.4=12", "times"),
        ("2.3+4=7", "number"),
        ("1/2÷1/4=2", "fraction"),
        ("7÷2=31/2", "whole number"),
        ("-3+5=8", "dash"),
        ("+5=9", "missing"),
        ("4++2=9", "missing"),
        ("3+4=", "no answer"),
    ],
)
def test_another_habit_of_writing_is_not_called_wrong(equation, word):
    (line,) = judged(equation)["lines"]
    assert line["true"] is None
    assert word in line["reason"]


@pytest.mark.parametrize(
    ("equations", "word"),
    [
        ("1/2÷1/4=1/8 3/4÷1/2=3/8 6÷1/2=3 1/2×4÷1/2=1", "fraction"),
        ("1.000×5=5 12.000÷4=3 1.000+1=2.000 12÷4=3.000", "thousands"),
        ("1/4=0.3 1/8=0.13 1/100=0.0 1/20=0.1 1/300=0.0 1÷7=0.1 6÷3+0.26=2.3", "rounded"),
        ("6÷2(1+2)=9 6÷2(1+2)=1", "two readings"),
        ("1÷6=0.1(6)", "recurring"),
        ("2×+3=6 2×+3=7 3×-2=7 9=-35 2=2", "letter"),
        ("59+39=89 71-21=51", "unit"),
        ("1÷30+1÷15=2÷45 2÷30+1÷00=3÷30", "minutes"),
    ],
)
def test_a_line_with_two_readings_gets_a_verdict_only_where_they_agree(equations, word):
    for equation in equations.split():
        (line,) = judged(equation)["lines"]
        assert line["true"] is None and word in line["reason"], equation


def test_no_wrong_division_of_fractions_or_sum_of_thousands_is_called_true():
    rng = random.Random(0)
    for _ in range(300):
        a, b, c, d = (rng.randint(1, 9) for _ in range(4))
        right = Fraction(a, b) / Fraction(c, d)
        for answer in (right, Fraction(a, b) * Fraction(c, d), Fraction(a, b * c * d)):
            assert judged(f"{a}/{b}÷{c}/{d}={answer}")["true"] in (None, answer == right)
        for answer in (a * 1000 + b, a + b, (a + b) * 1000):
            written = f"{a}.000+{b}={answer:,}".replace(",", ".")
            assert judged(written)["true"] in (None, answer == a * 1000 + b)


def test_a_doubt_keeps_the_reading_and_names_the_symbol():
    reading = judged("3+4=7", doubts=[Doubt(2, "is doubtful")])
    assert (reading["equation"], reading["true"]) == ("3+4=7", None)
    assert reading["lines"][0]["reason"] == 'symbol 3, read as "4", is doubtful'


def test_it_takes_more_to_call_a_line_wrong():
    slight = [Doubt(4, "is doubtful", only_if_false=True)]
    assert [judged(text, doubts=slight)["true"] for text in ("3+4=7", "3+4=1")] == [True, None]


@pytest.mark.parametrize(
    ("lines", "truth"),
    [
        (["8=2-3a", "a=-2"], True),
        (["-a+0a=4", "a=-4"], True),
        (["8=2-3a", "a=2"], False),
        (["8=2-3a"], None),
        (["1+1=2", "1+1=3"], False),
        (["1+1=2", "5-?=3"], None),
        ([], None),
    ],
)
def test_several_lines(lines, truth):
    assert judged(*lines)["true"] is truth
