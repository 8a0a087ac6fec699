import pytest

from tests.text.reading import assert_heard
from ticketsvc.text.formulas import notation, tex

TEX = {
    r"2\frac12 + \log_2 n": "2 and 1 over 2 plus log base 2 n",
    r"\frac{-b \pm \sqrt{d}}{2a}": "(minus b plus or minus the square root of d) over (2 a)",
    r"\sum_{i=1}^{n} i^2": "the sum from (i equals 1) to n i squared",
    r"\int_0^\infty e^{-x}": "the integral from 0 to infinity e to the power of minus x",
    r"\lim_{x \to 0} \sin x": "limit as (x to 0) sin x",
    r"f'(x) \approx 3.14 \times 10^{23}": "f prime (x) is about 3.14 times 10 to the power of 23",
    r"90^\circ + \Lambda \varepsilon": "90 degrees plus lambda epsilon",
    r"\text{well-known cost} = \$1{,}000 \cdot 20\%": "well-known cost equals $1,000 times 20 percent",
    r"\left( \tfrac12 \right)^{n+1}": "(1 over 2) to the power of (n plus 1)",
    r"\sqrt[3]{27} \le \binom{n}{k}": "the cube root of 27 is at most n choose k",
    r"\begin{array}{cc} 1 & 2 \\ 3 & 4 \end{array} \tag{7}": "1 2; 3 4",
    r"\color{red} \mathbf{\hat y} \unheardof{z}": "y hat unheardof z",
    r"\text{скорость} \text{速度}": "скорость 速度",
    r"a \oplus b \nmid \sup \varphi": "a circled plus b does not divide sup phi",
    "{" * 500 + "x } } \\": "x",
}
MATHML = {
    "<mfrac><mrow><mi>a</mi><mo>+</mo><mn>10</mn></mrow><mn>2</mn></mfrac>": "(a plus 10) over 2",
    "<msqrt><mi>𝑥</mi></msqrt><mo>&#x2062;</mo><mi>&pi;</mi>": "the square root of x pi",
    "<munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover>": "the sum from i to n",
    '<mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac>': "n choose k",
    "<mover><mi>y</mi><mo>^</mo></mover><mspace/><msub><mi>x</mi><mn>1</mn></msub>": "y hat x sub 1",
}


@pytest.mark.parametrize("formula", TEX, ids=lambda formula: formula[:30])
def test_tex_in_words(formula):
    assert notation.say(tex.to_notation(formula), None) == TEX[formula]


@pytest.mark.parametrize("formula", MATHML)
def test_mathml_in_words(formula):
    assert_heard(f"<math>{formula}</math>", MATHML[formula], "html")


def test_mathml_that_never_closes_hides_nothing():
    assert_heard("<p><math><mi>x</mi><p>Next.", "x¦Next.", "html")
