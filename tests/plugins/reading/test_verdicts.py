import random
import subprocess
import sys
import time
from fractions import Fraction

import numpy as np
import pytest

from support import ROOT
from vsa_reading.checking import judge
from vsa_reading.lines import Doubt
from vsa_reading.tree import Column, latex, plain
from written import holds, line, page, row


def judged(*texts, doubts=()):
    return judge([line(text, doubts=doubts) for text in texts])


def marks(lines):
    """A sign for each line, and a space between exercises."""
    reading, signs = judge(lines), {"right": "✓", "wrong": "✗", "unsure": "?", "open": "-"}
    each = [signs[found["verdict"]] for found in reading["lines"]]
    return " ".join("".join(each[at] for at in found["lines"]) for found in reading["exercises"])


@pytest.mark.parametrize(
    ("truth", "equations"),
    [
        (True, "2+3×4=14 (2+3)×4=20 8-3-2=3 8÷4÷2=1 63-56=07 5--2=7 -3×-2=6 2(3+4)=14 (2)(3)=6"),
        (True, "0.1+0.2=0.3 .5×4=2 1+1=2=4÷2 10÷4=2.5=2.50 99999999999999999+2=100000000000000001"),
        (True, "10÷3=3.33 2/3=0.667 0.67=2÷3 10÷3=3.333 -2÷3=-0.67 1÷3+1=1.3 1÷3=0.333=0.33"),
        (False, "2+3×4=20 0.5+0.5=0 1+1=2=3 3+4=7+1=8 99999999999999999+2=100000000000000000"),
        (False, "2÷3=0.66 10÷3=3.30 7÷2=4 10÷3=3 1.26+1=2.3 0.33=0.333 1÷3=0.3+0.03"),
        (None, "3+4 3+4= =7 3+=7 (3+4=7 3)=3 1.2.3=1 10÷4=2. 3××4=12 2==2 (2)3=6 a=2 1÷0"),
        (True, "{1|2}+{1|3}={5|6} 1{1|2}+2{3|4}=4{1|4} -1{1|2}=-1.5 {1|2}÷{1|4}=2 6÷1{1|2}=4"),
        (False, "{1|2}+{1|3}={2|5} 3{1|2}={3|2} {1|2}÷{1|4}={1|8} {{1|2}|3}={3|2} {1|0}=0"),
        (True, "3²-1=8 -2²=-4 (-2)²=4 2^{-2}={1|4} 8^{{2|3}}=4 2³3²=72 1/2²=0.25 1^{99999}=1"),
        (True, "√{45}=3√{5} √{3|-8}=-2 √{2}√{2}=2 √{3+√{3}}√{3-√{3}}=√{6} √{2}=1.41 √{2}<1.5"),
        (False, "3²=6 -2²=4 √{9+16}=7 √{2}+√{3}=√{5} √{2}=1.42 √{16}=8 {1|√{2}²-2}=1"),
        (None, "√{-4}=2 0^{0}=1 √{9}=±3 2^{}=4 1/4÷√{2}/2=? sin(a+b)=sina+sinb"),
        (True, "25%={1|4} 20%×50=10 25%of80=20 {1|3}=33.3% 3x4=12 2·3=6 3+4=7. (±3)²=9"),
        (False, "5%=0.5 25%of80=25 3x4=13 2·3=7 {3|4}=34%"),
        (True, "17÷5=3r2 15÷5=3r0 17/5=3rem2 3<4 1<2≤2 {1|2}>{1|3} -5<-2 4≥4"),
        (False, "17÷5=2r7 17÷5=3r1 17÷0=0r17 4<3 1<3<2 {1|3}>{1|2} 4>4"),
        (True, "347≈350 347≈300 2÷3≈0.7 1÷4≈0.3 49×21≈1000 3.14159≈3.14 2.5≈3"),
        (False, "347≈340 2÷3≈0.66 49×21≈100"),
        (None, "48×19≈800 50+10%=55 3÷4×100=75% 2·5+1=3·5 1÷2÷3=2÷4÷6 2+3=5.4+4=8"),
        (True, "(a+b)²=a²+2ab+b² {x²-1|x+1}=x-1 a^{x}a^{y}=a^{x+y} √{x}={x|√{x}} 6x²÷3x=2x"),
        (True, "x+(-x)=-x+x=0 √{{1+x|1-x}}={1+x|√{1-x²}} x=6÷2=3 y=2(x+1)=2x+2 2{1|2}x=2.5x"),
        (False, "(a+b)²=a²+b² a(b+c)=ab+c 2(x+3)=2x+3 2x+3x=6x x=6÷2=4 x(x+1)=xx+x=x²+1"),
        (None, "2x+1=7 y=mx+b x²=2x x²+1=0 3x=5x (x+1)²=x²+5 2(x+1)=3(x+1) a²+b²=c² 0<x<1"),
        (None, "(x+y)²=4xy √{x²}=x (-a)^{n}=a^{n} x=2orx=3 x+a=y+a x³+x=x {1|x}=x-1 2m=8"),
        (True, "5g+3g=8g 3km+4km=7km 100cm=1m 1m20cm=120cm 2cm×3cm=6cm² 3×4=12cm 2h=120min"),
        (False, "5g+3g=9g 3km+4km=8km 1kg=100g 3×4=13cm"),
        (None, "2cm×3cm=6cm 10cm÷3=3.33cm 5m+3m=8"),
    ],
)
def test_hand_worked_equations(truth, equations):
    for equation in equations.split():
        assert holds(equation) is truth, equation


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


def test_long_numbers_and_long_sums():
    assert holds(f"{'9' * 1000}+1=1{'0' * 1000}")
    assert holds(f"{'1+' * 999}1=1000")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("9^{9^{9^{9}}}=1", "too large"),
        ("2^{{99999999|7}}=1", "too large"),
        ("(x+1)^{99999999}=x", "too large"),
        ("9^{5000}×" * 200 + "1=1", "too large"),
        ("(" * 400 + "1" + ")" * 400 + "=1", "nested"),
        ("{1|" * 400 + "1" + "}" * 400 + "=1", "nested"),
        ("√{" * 400 + "1" + "|2}" * 400 + "=1", "nested"),
        ("x+" * 900 + "1=1", "too long"),
        ("1) (x+1)^{60}=x, x=1", "degree"),
    ],
    ids=range(9),
)
def test_what_is_too_much_is_refused_at_once(text, word):
    started, found = time.process_time(), judge(page(text))["lines"][-1]
    assert found["true"] is None and word in found["reason"]
    assert time.process_time() - started < 2


@pytest.mark.parametrize("equation", ["5÷0=0", "1/(2-2)=1/0"])
def test_division_by_zero_is_wrong_and_says_why(equation):
    (found,) = judged(equation)["lines"]
    assert (found["true"], found["reason"]) == (False, "it divides by zero")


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
    (found,) = judged(equation)["lines"]
    assert found["true"] is None
    assert word in found["reason"]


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
        (found,) = judged(equation)["lines"]
        assert found["true"] is None and word in found["reason"], equation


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


def test_a_doubtful_value_of_a_makes_no_line_wrong():
    assert marks([line("8=2-3a"), line("a=2", doubts=(Doubt(2, "", True),))]).startswith("?")


@pytest.mark.parametrize(
    ("text", "true", "verdict", "rounded"),
    [
        ("2÷3=0.67", True, "right", True),
        ("1÷4=0.3", None, "unsure", True),
        ("√{2}×3=1.41×3", None, "unsure", True),
        ("2÷3=0.66", False, "wrong", False),
        ("1÷4=0.25", True, "right", False),
        ("3x=10, x=3.33", True, "right", True),
        ("2x+1=7", None, "open", False),
    ],
)
def test_rounded_and_open_lines_are_told_apart(text, true, verdict, rounded):
    found = judge(page(text))["lines"][-1]
    assert (found["true"], found["verdict"], found["rounded"]) == (true, verdict, rounded)
    assert ("rounded" in found["reason"]) == rounded


WORKING = {
    "2x+1=7, 2x=6, x=3": "-✓✓",
    "2x+1=7, 2x=8, x=4": "-✗✓",
    "2x+1=7, 2x=8": "-✗",
    "2x+1=7, 2x=6, x=6÷2, x=4": "-✓✓✗",
    "2x=6, x=6÷2=4": "-✗",
    "2x=6, x=6÷2, =3": "-✓✓",
    "-2x=6, x=3": "-✗",
    "3(x+1)=9, 3x+1=9, 3x=8, x={8|3}": "-✗✓✓",
    "{x|2}+1=4, 3={x|2}, 6=x": "-✓✓",
    "2x+3=2x+5, 13=15": "-✓",
    "(x+1)²=x²+5, x²+2x+1=x²+5, x=2": "-✓✓",
    "3x=10, x=3.4": "-✗",
    "4x=1, x=0.3": "-?",
    "2x=10, x=5cm": "-✓",
    # Inequalities.
    "-2x<6, x>-3": "-✓",
    "-2x<6, x<-3": "-✗",
    "2x≤6, x<3": "-✗",
    "1<2x+1<7, 0<2x<6, 0<x<3": "-✓✓",
    "x²>4, x<-2 or x>2": "-✓",
    "x²>4, x>2": "-✗",
    "x²<4, x>-2 and x<2": "-✓",
    "{1|x}<1, 1<x": "-✗",
    "3x<10, x<3.33": "-✓",
    "x²>4, x²=4": "-?",
    # Several solutions.
    "x²-5x+6=0, (x-2)(x-3)=0, x-2=0 or x-3=0, x=2 or x=3": "-✓✓✓",
    "x²-5x+6=0, x=2 or 3": "-✓",
    "x²-5x+6=0, x=2. x=3": "-✓",
    "x²-5x+6=0, x=2 x=3": "-✓",
    "x²-5x+6=0, x=2.3": "-?",
    "x²-5x+6=0, x=2, x=3": "-✓✓",
    "x²-5x+6=0, x=2 or x=-3": "-✗",
    "(x-2)(x-3)=0, x-2=0, x=2, x-3=0, x=3": "-✓✓✓✓",
    "x²=9, x=±3": "-✓",
    "x²=9, x=3": "-✗",
    "x²=2x, x=2": "-✗",
    "x²=9, x=±3, x=3": "-✓?",
    "x²-2x-1=0, x={2±√{8}|2}, x=1±√{2}": "-✓✓",
    "x²=2, x=1.41, x=-1.41": "-✓✓",
    "x²-2√{2}x+2=0, x=√{2}": "-✓",
    "x³=8, x=2": "-✓",
    "x²+1=0, x²=-1": "-✓",
    "x²+1=0, x²=-5": "-?",
    "{x²|x-1}={1|x-1}, x²=1, x=-1": "-✓✓",
    "{x²|x-1}={1|x-1}, x²=1, x=±1": "-✓✗",
    "√{x+2}=x, x+2=x², x=2": "-✓✓",
    "√{x+2}=x, x+2=x², x=2 or x=-1": "-✓✗",
    "2^{x}=8, 2^{x}=2³, x=3": "-✓✓",
    "2^{x}=8, x=4": "-✗",
    # Several letters.
    "x+y=5, x-y=1, 2x=6, x=3, y=2": "--✓✓✓",
    "x+y=5, x-y=1, x=3 and y=2": "--✓",
    "x+y=5, x-y=1, 2x=4, x=2, y=3": "-?✗✓?",
    "x+y=5, x-y=1": "-?",
    "y=x², y=x+2, x²=x+2, x=2 or x=-1": "-??✓",
    "y=2x+1, y=3x-2, y=x+7": "-??",
    "y=2x+1, x=3, y=7": "--✓",
    "v=u+at, v-u=at, a={v-u|t}": "-✓✓",
    "v=u+at, v+u=at, a={v+u|t}": "-?✓",
    # Lines that start or end with =.
    "(x+1)², =(x+1)(x+1), =x²+2x+1": "-✓✓",
    "(x+1)²=x²+1+2x, =x²+3x, =x(x+3)": "✓✗✓",
    "{1|2}+{1|3}=, {3|6}+{2|6}=, {5|12}": "-✓✗",
    "10÷3, =3.33": "-✓",
    "3x+2, =3×4+2, =14": "-?✓",
    "12+13+14+, 15+16=70": "-✓",
    "12+13, -4=21": "-✓",
    # Separate exercises.
    "3+4=7, 3+5=9, 3+4=, 5+6=11": "✓ ✗ ? ✓",
    "2x=6, x=3, 3x=12, x=4, 2×4+1=9": "-✓ -✓ ✓",
    "2x=6, 3y=9": "- -",
    "x=3, x=5": "- -",
    "2x+1=7, 2x+3=11, 5x-2=3": "-??",
    "1) 2x+1=7, 2) 2x=8": "- -",
    "(x+1)²=x²+1, (x+2)²=x²+4": "? ?",
    "(x+1)²=x²+1, (x+2)²=x²+4x+4, x²x³=x^{6}": "✗ ✓ ✗",
    "100cm=1m, 200cm=3m": "✓ ✗",
    "1) -3+5=8": "✗",
    # Lines that were not understood.
    "1) 2?+1=7, 2x=6, x=3": "?-✓",
    "2x+1=7, 2x=?, x=4": "-??",
    "2x+1=7, -1-1, 2x=6, x=3": "-?✓✓",
}


@pytest.mark.parametrize("text", WORKING)
def test_hand_worked_working(text):
    assert marks(page(text)) == WORKING[text]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("-2x<6, x<-3", "its sign points the wrong way"),
        ("x²=9, x=3", "it loses the solution x=-3"),
        ("2x=6, x=±3", "x=-3 does not solve the line before"),
        ("17÷5=2r7", "its remainder is not less than the divisor"),
    ],
)
def test_a_fault_is_named(text, reason):
    assert judge(page(text))["lines"][-1]["reason"] == reason


def test_the_step_that_was_spoiled_is_the_one_that_is_marked():
    rng = random.Random(0)
    for _ in range(40):
        a, b, c, x = rng.randint(3, 9), rng.randint(1, 9), rng.randint(1, 2), rng.randint(-9, 9)
        d, spoiled, sign = a * (x + b) - c * x, rng.randrange(4), rng.choice("=<≥")
        slips = [rng.choice((-1, 1, 2)) * (spoiled == step) for step in range(4)]
        expanded = a * b + slips[1]
        right = d - expanded + slips[2]
        lines = f"1) {a}(x+{b}){sign}{c}x{d:+}, {a}x+{expanded}{sign}{c}x{d:+}, "
        lines += f"{a - c}x{sign}{right}, x{sign}{{{right + slips[3]}|{a - c}}}"
        assert marks(page(lines)) == "-" + "".join("✓✗"[bool(s)] for s in slips[1:]), lines


def test_an_expansion_is_right_only_with_the_coefficients_of_a_convolution():
    rng = random.Random(0)
    for _ in range(40):
        left, right = ([rng.randint(1, 9), rng.randint(-9, 9)] for _ in range(2))
        error = rng.choice([(0, 0, 0), (0, 1, 0), (0, 0, -1)])
        product = "({}x{:+})({}x{:+})".format(*left, *right)
        terms = "{}x²{:+}x{:+}".format(*np.convolve(left, right) + error)
        assert marks(page(f"{product}, ={terms}")) == ("-✗" if any(error) else "-✓")


@pytest.mark.parametrize("slight", [True, False])
@pytest.mark.parametrize(
    ("text", "doubted"),
    [("2x+1=7, 2x=8, x=3", 1), ("2x+1=9, 2x=6, x=3", 0), ("3×4, =13", 0), ("x²=9, x=3, x=-8", 2)],
)
def test_a_doubt_in_one_line_makes_no_neighbour_wrong(text, doubted, slight):
    lines = page(text)
    assert "✗" in marks(lines)
    lines[doubted] = lines[doubted].doubting(Doubt(0, "is doubtful", slight))
    assert "✗" not in marks(lines) and judge(lines)["true"] is None


def test_a_page_of_right_working_is_true_and_an_open_equation_is_not():
    assert [judge(page(text))["true"] for text in ("2x=6, x=3", "2x=6, x=4", "2x=6")] == [
        True,
        False,
        None,
    ]


@pytest.mark.parametrize(
    ("column", "mark"),
    [
        (Column(("47", "38"), "+", "85"), "✓"),
        (Column(("47", "38", "5"), "+", "80"), "✗"),
        (Column(("4.5", "0.75"), "-", "3.75"), "✓"),
        (Column(("47", "38"), "", "85"), "✓"),
        (Column(("47", "38"), "", "9"), "?"),
        (Column(("47", "38"), "+", ""), "?"),
        (Column(("47",), "+", "47"), "?"),
        (Column(("23", "45"), "×", "1035", ("115", "920")), "✓"),
        (Column(("23", "45"), "×", "1035", ("115", "92")), "✓"),
        (Column(("23", "45"), "×", "1035", ("92", "115")), "✓"),
        (Column(("23", "405"), "×", "9315", ("115", "92")), "✓"),
        (Column(("2.3", "4.5"), "×", "10.35", ("115", "92")), "✓"),
        (Column(("23", "4"), "×", "92", ("12", "80")), "✓"),
        (Column(("23", "45"), "×", "207", ("115", "92")), "✗"),
        (Column(("23", "45"), "×", "1035", ("105", "920")), "✗"),
        (Column(("23", "45"), "×", "1035", ("1?5", "920")), "?"),
    ],
)
def test_column_sums(column, mark):
    assert marks([line("0", tree=(column,))]) == mark


@pytest.mark.parametrize(
    ("text", "typed", "typeset"),
    [
        ("1{1|2}×3≤5%", "1 1/2×3≤5%", r"1\frac{1}{2}\times 3\leq 5\%"),
        ("{a+b|2}x^{n+1}", "((a+b)/2)x^(n+1)", r"\frac{a+b}{2}x^{n+1}"),
        ("6÷{1|2}=√{3|8}", "6÷(1/2)=∛8", r"6\div \frac{1}{2}=\sqrt[3]{8}"),
        ("x²ya^{n}b", "x^2ya^(n)b", "x^{2}ya^{n}b"),
        ("2³3√{2}x", "2^(3)3√(2)x", r"2^{3}3\sqrt{2}x"),
    ],
)
def test_a_tree_is_spelled(text, typed, typeset):
    assert (plain(row(text)), latex(row(text))) == (typed, typeset)
    assert [judged(text)[key] for key in ("equation", "latex")] == [typed, typeset]


def test_arithmetic_does_not_import_sympy():
    script = (
        "import sys; sys.path[:0] = sys.argv[1:]; from written import holds;"
        "assert holds('√{8}=2√{2}') and 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, str(ROOT / "tests")], check=True)


def test_a_length_may_lose_its_negative_root():
    lasts = [judge(page(f"{letter}²=9+16, {letter}=5"))["lines"][-1]["verdict"] for letter in "cx"]
    assert lasts == ["unsure", "wrong"]
